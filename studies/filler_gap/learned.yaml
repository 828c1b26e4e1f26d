# A construction is fully learned if its `licensing` tests are significant, and its `further` ones too.
published: # Distance must not weaken licensing significantly.
  object: {licensing: [object licensing control], further: [not object slope]}
  pp: {licensing: [pp licensing control], further: [not pp slope]}
  wh_island: &wh {licensing: [wh_island licensing control], further: [wh_island drop whether]}
  adjunct_island: &adjunct {licensing: [adjunct_island licensing control], further: [adjunct_island drop back, adjunct_island drop front]}
  double_gap: {licensing: [double_gap filled_gap control], further: [double_gap unlicensed_gap control]}
robust: # Licensing must show at each distance.
  object: {licensing: [object licensing control], further: [object licensing short, object licensing medium, object licensing long]}
  pp: {licensing: [pp licensing control], further: [pp licensing short, pp licensing medium, pp licensing long]}
  wh_island: *wh
  adjunct_island: *adjunct
  double_gap: {licensing: [double_gap filled_gap control], further: [double_gap unlicensed_gap control, double_gap drop gapped]}
