#set document(date: none)
#set page(paper: "a4", margin: (x: 1.9cm, y: 2cm), numbering: "1")
#set text(size: 10pt, lang: "en")
#set par(justify: true)
#show heading: set block(above: 1.3em, below: 0.7em)
#show link: underline

// A figure stands where the text puts it, after its examples and its prediction. A tall one shrinks to fit.
#show figure.caption: it => align(left, text(size: 8.5pt, it))
#show figure: whole => {
  show image: it => layout(room => {
    let factor = calc.min(1, 23cm / measure(it, width: room.width).height)
    scale(factor * 100%, reflow: true, box(width: room.width, it))
  })
  whole
}

#let verdict(name) = text(weight: if name in ("not run", "not learned", "inconclusive") { "regular" } else { "bold" }, name)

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

