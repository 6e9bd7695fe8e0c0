// Every value arrives as a JSON string, and Typst sets a string as text, never as markup.
#let data = json(bytes(sys.inputs.data))
#let main = rgb("#0b6b6f")
#let quiet = rgb("#536264")
#let rule = 0.4pt + rgb("#c9d3d0")
#let strokes = (
  (paint: main, thickness: 1.3pt),
  (paint: rgb("#c9722a"), thickness: 1.3pt, dash: "dotted"),
  (paint: rgb("#5a5ec0"), thickness: 1.3pt, dash: "dashed"),
)

#set document(title: data.name)
#set page(paper: "a4", margin: 17mm, footer: context text(8pt, quiet)[
  #data.footer #h(1fr) #counter(page).display("1 of 1", both: true)
])
#set text(font: "Libertinus Serif", size: 10pt, fill: rgb("#1b2628"), number-type: "lining", ligatures: false)
#show heading: set text(main, 12.5pt)

// Shares from 0 to 100% by cohort. A line stops where a cohort is too young.
#let chart(width, height) = box(width: width, height: height + 6mm, {
  let left-edge = 10mm
  let x(cohort) = left-edge + (width - left-edge) * (cohort + 0.5) / data.cohorts.len()
  let y(share) = height * (1 - share)
  for percent in range(0, 101, step: 25) {
    place(line(start: (left-edge, y(percent / 100)), end: (width, y(percent / 100)), stroke: rule))
    place(dy: y(percent / 100) - 3pt, text(8pt, quiet)[#percent%])
  }
  let every = calc.ceil(data.cohorts.len() / 11)
  for cohort in range(0, data.cohorts.len(), step: every) {
    let label = align(center, text(8pt, quiet, data.cohorts.at(cohort)))
    place(dx: x(cohort) - 8mm, dy: height + 2mm, box(width: 16mm, label))
  }
  for (series, stroke) in data.lines.zip(strokes) {
    let known = series.shares.enumerate().filter(((_, share)) => share != none)
    let points = known.map(((cohort, share)) => (x(cohort), y(share)))
    place(curve(stroke: stroke, curve.move(points.first()), ..points.slice(1).map(curve.line)))
    for (dx, dy) in points { place(dx: dx - 1.5pt, dy: dy - 1.5pt, circle(radius: 1.5pt, fill: stroke.paint)) }
  }
})

#text(21pt, weight: "bold", data.name)
#v(-1em)
#text(quiet, data.about)

#if data.findings.len() > 0 {
  block(fill: rgb("#e9f3f2"), radius: 3pt, inset: 10pt, width: 100%, text(11.5pt, enum(spacing: 0.9em, ..data.findings)))
}
#if data.lines.len() > 0 {
  for (series, stroke) in data.lines.zip(strokes) {
    [#box(baseline: -2.5pt, line(length: 7mm, stroke: stroke)) #text(9pt, series.name) #h(5mm)]
  }
  block(chart(176mm, 42mm))
}
#if data.tables.len() == 0 [No cohort and no course has ten students yet.]

#for part in data.tables {
  heading(part.title)
  block(sticky: true, text(8.5pt, quiet, part.notes.join(" ")))
  set text(9pt)
  table(
    columns: (1fr, ..(auto,) * (part.header.len() - 1)),
    align: (column, _) => if column == 0 { left } else { right },
    inset: (x: 5pt, y: 3pt),
    stroke: (top: rule, rest: none),
    // Narrow headings leave room for the names.
    table.header(strong(part.header.first()), ..part.header.slice(1).map(name => strong(name.replace(" ", "\n", count: 1)))),
    ..part.rows.flatten(),
  )
}
