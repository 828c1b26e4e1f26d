#set document(title: "What language models learn about syntax: five replications", date: none)
#set page(paper: "a4", margin: (x: 2cm, y: 2.2cm), numbering: "1")
#set text(size: 10.5pt, lang: "en")
#set par(justify: true)
#show heading.where(level: 1): set heading(numbering: "1")
#show heading: set block(above: 1.3em, below: 0.7em)
#show figure.caption: set text(size: 9pt)

#let verdict(name) = text(weight: if name == "not run" { "regular" } else { "bold" }, name, fill: (
  "replicated": rgb("#0072B2"),
  "supported": rgb("#0072B2"),
  "contradicted": rgb("#B84A00"),
  "inconclusive": black,
  "not run": rgb("#666666"),
).at(name))

#let paper-table(columns, ..cells) = {
  set text(size: 8pt)
  set par(justify: false)
  set table.cell(breakable: false)
  let count = columns.len()
  table(
    columns: columns,
    inset: (x: 4pt, y: 3.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt } else { 0.25pt + luma(200) }),
    table.header(..cells.pos().slice(0, count).map(strong)),
    ..cells.pos().slice(count),
  )
}

