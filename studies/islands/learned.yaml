# A constraint is learned if its `licensing` tests are significant, and its `further` ones too.
published:
  flexibility: &flexibility {licensing: [subject licensing control, object licensing control, pp licensing control]}
  intervening: &intervening {licensing: [intervening licensing]}
  one_gap: {licensing: [double_gap licensing control], further: [double_gap drop gapped]}
  wh_island: {licensing: [wh_island licensing control], further: [wh_island drop whether]}
  adjunct_island: {licensing: [adjunct_island licensing control], further: [adjunct_island drop back]}
  complex_np_that: {licensing: [complex_np_island licensing control], further: [complex_np_island drop that]}
  complex_np_wh: {licensing: [complex_np_island licensing control], further: [complex_np_island drop wh]}
  subject_island: {licensing: [subject_island licensing control], further: [subject_island drop subject]}
robust: # Both halves of the interaction must fall too, and *whether* is compared with *that*.
  flexibility: *flexibility
  intervening: *intervening
  one_gap:
    licensing: [double_gap licensing control]
    further: [double_gap drop gapped, double_gap filled_gap_drop gapped, double_gap unlicensed_gap_drop gapped]
  wh_island:
    licensing: [wh_island licensing control]
    further: [wh_island drop whether_from_that, wh_island filled_gap_drop whether_from_that, wh_island unlicensed_gap_drop whether_from_that]
  adjunct_island:
    licensing: [adjunct_island licensing control]
    further: [adjunct_island drop back, adjunct_island filled_gap_drop back, adjunct_island unlicensed_gap_drop back]
  complex_np_that:
    licensing: [complex_np_island licensing control]
    further: [complex_np_island drop that, complex_np_island filled_gap_drop that, complex_np_island unlicensed_gap_drop that]
  complex_np_wh:
    licensing: [complex_np_island licensing control]
    further: [complex_np_island drop wh, complex_np_island filled_gap_drop wh, complex_np_island unlicensed_gap_drop wh]
  subject_island:
    licensing: [subject_island licensing control]
    further: [subject_island drop subject, subject_island filled_gap_drop subject, subject_island unlicensed_gap_drop subject]
