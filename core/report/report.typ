// Every value arrives as a JSON string, and Typst sets a string as text, never as markup.
#let data = json(bytes(sys.inputs.data))
#let (main, quiet, tint, rule) = (rgb("#0b6b6f"), rgb("#536264"), rgb("#e9f3f2"), 0.4pt + rgb("#c9d3d0"))

#set document(title: data.name)
#set page(paper: "a4", margin: (x: 17mm, top: 16mm, bottom: 18mm), footer: context text(8pt, quiet)[
  #data.footer #h(1fr) #counter(page).display("1 of 1", both: true)
])
#set text(font: "Libertinus Serif", size: 10.5pt, fill: rgb("#1b2628"), number-type: "lining", ligatures: false)
#set par(spacing: 0.7em, leading: 0.5em)
#show heading: set text(main, 12.5pt)
#show heading: set block(above: 1.3em, below: 0.65em)

// A page that is a little too long is set smaller. One that would then be hard to read runs on instead.
// Typst remembers every layout that it measures, so the body is measured once.
#let (room-wide, room-high, smallest) = (176mm, 262mm, 0.7)
#let one-page(body) = context {
  let factor = room-high / measure(block(width: room-wide, body)).height
  if factor >= 1 or factor < smallest { body } else {
    scale(factor * 100%, reflow: true, block(width: room-wide / factor, body))
  }
}

#let most-unbroken-rows = 20
#let listing(title, aside, rows) = block(breakable: rows.len() > most-unbroken-rows, width: 100%, {
  [*#title* #h(1fr) #text(9pt, quiet, aside)]
  v(-0.35em)
  set text(9.5pt)
  table(
    columns: (1fr, auto, auto, auto), align: (left, right, left, left), inset: (x: 3pt, y: 2.8pt),
    stroke: (top: rule, rest: none), fill: (_, row) => if rows.at(row).key { tint },
    ..rows.map(row => (
      [#row.course #text(8.5pt, quiet, emph(row.note))],
      text(quiet, row.credits),
      strong(row.grade),
      text(8.5pt, quiet, row.aside),
    )).flatten(),
  )
})

#let listings(parts) = grid(
  columns: (1fr, 1fr), column-gutter: 9mm, row-gutter: 4mm,
  ..parts.map(part => listing(part.title, part.aside, part.rows)),
)

#let sections(page) = for section in page {
  heading(section.title)
  for sentence in section.sentences { par(sentence) }
  if section.parts.len() > 0 { block(above: 1.1em, listings(section.parts)) }
  if section.svg != none {
    let tree = image.with(bytes(section.svg), alt: section.title)
    // A small tree is not blown up to the width of the page.
    context align(center, tree(width: calc.min(measure(tree()).width * 0.8, room-wide)))
  }
}

#one-page({
  text(21pt, weight: "bold", data.name)
  v(-0.5em)
  text(quiet, data.standing)
  block(fill: tint, radius: 3pt, inset: 10pt, width: 100%, above: 1em, text(13pt, weight: "bold", data.answer))
  for paragraph in data.lead { par(paragraph) }
  if data.caveats.len() > 0 { text(9pt, quiet, data.caveats.join(" ")) }
  sections(data.pages.first())
})

#for page in data.pages.slice(1) {
  pagebreak()
  one-page(sections(page))
}
