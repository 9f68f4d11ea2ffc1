// The look of every PDF. pdf.py and typst_maths.py call these functions.
#let accent-colour = rgb("#1d4f91")
#let soft = rgb("#565c66")
#let tint = rgb("#f1f4f9")

#set page(paper: "a4", margin: (x: 2.2cm, top: 2cm, bottom: 2.2cm))
#set text(font: "New Computer Modern", size: 11pt)
#set par(leading: 0.62em, spacing: 0.95em)
#set enum(spacing: 0.95em)
#set list(spacing: 0.75em)
#set math.mat(column-gap: 0.8em, row-gap: 0.35em)
#show heading: set text(size: 11pt)
#show heading: set block(above: 1.4em, below: 0.8em)
#show heading.where(level: 1): set text(size: 19pt)
#show heading.where(level: 1): set block(below: 0.7em)
#show heading.where(level: 2): set text(size: 13pt, fill: accent-colour)

#let sheet(language, footer, pages-before, body) = {
  set text(lang: language)
  set page(footer: text(9pt, soft, footer + h(1fr) + context str(pages-before + here().page())))
  body
}

#let byline(body) = block(width: 100%, stroke: (bottom: 0.8pt), inset: (bottom: 7pt), below: 1.3em, body)
#let lead(body) = block(sticky: true, width: 100%, body)
#let whole(body) = block(breakable: false, width: 100%, body)
#let aside(body) = h(1fr) + body
#let tag(body) = h(1em) + box() + h(1fr) + sym.wj + box(text(9.5pt, soft, weight: "regular", body))
#let muted(body) = box(text(9.5pt, soft, body))  // a part's name is typed as it stands, so no line ends at its hyphen
#let code(body) = text(font: "DejaVu Sans Mono", size: 0.82em, body)
#let code-block(body) = block(width: 100%, fill: tint, inset: 8pt, code(body))
#let note(body) = block(width: 100%, fill: tint, stroke: (left: 2pt + accent-colour), inset: 9pt, body)
#let divider = line(length: 100%, stroke: 0.4pt + soft)

#let badge(sign, ink, paper, body) = box(
  fill: rgb(paper), stroke: 0.5pt + rgb(ink), radius: 2pt, inset: (x: 4pt), outset: (y: 3pt),
  text(9.5pt, rgb(ink), text(font: "DejaVu Sans Mono", sign) + " " + strong(body)),
)
#let correct = badge.with("✓", "#1c6234", "#e9f5ec")
#let partial = badge.with("±", "#764f00", "#fdf4dc")
#let wrong = badge.with("✗", "#9c2318", "#fcecea")
#let neutral = badge.with("○", "#474c55", "#f0f1f3")

// Shrinks what is wider than the line.
#let fit(body, room) = {
  let width = measure(body).width
  if width > room { scale(room / width * 100%, reflow: true, box(width: width, body)) } else { body }
}

// `widest` holds the widest cell of each column of numbers, and none for any other column.
#let booktabs(sides, head, cells, total, widest) = {
  let short = cells.len() <= 25 * sides.len()
  let total = total.map(strong)
  let padded = table.cell.with(inset: (x: 0pt, y: 5.5pt))
  let width(at, number) = if number == none { auto } else {
    let ends = calc.max(..(head, total).map(row => measure(row.at(at, default: [])).width))
    if ends > 3cm { auto } else { calc.max(ends, measure(number).width) + 0.1pt }  // a long heading may wrap
  }
  let all-numbers = none not in widest
  let body = context table(
    columns: widest.enumerate().map(column => width(..column)),
    rows: if all-numbers { (auto,) * int(head != ()) + (1.35em,) * int(cells.len() / sides.len()) + (auto,) } else { auto },
    align: if all-numbers { sides.map(side => side + horizon) } else { sides },
    inset: if all-numbers { 0pt } else { (x: 0pt, y: 3.8pt) },
    stroke: none, column-gutter: 14pt,
    table.header(table.hline(stroke: 0.8pt), ..head.map(padded), table.hline(stroke: 0.4pt)),
    ..cells,
    table.hline(stroke: 0.4pt),
    ..total.map(padded),
    table.hline(stroke: 0.8pt),
  )
  let wide = sides.len() > 7 and left not in sides
  align(center, block(breakable: not short, above: 1.1em, below: 1.1em, {
    if wide and short { layout(room => fit(body, room.width)) } else if wide { text(8pt, body) } else { body }
  }))
}

#let plot(svg, alt, caption) = block(width: 100%, breakable: false, above: 1.2em, below: 1.2em, align(center, {
  image(bytes(svg), format: "svg", width: 12cm, alt: alt)
  if caption != "" { muted(caption) }
}))

// Maths: a decimal comma, the unseen left side of a continued formula, and formulas in pieces.
#let tight = math.class("normal", ",")
#let operand = math.class("normal", "")
#let boxed(body) = box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 4pt), $display(body)$)
#let wrapped(..pieces) = block(width: 100%, {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  align(center, par(pieces.pos().map(box).join()))
})
#let shrunk(..pieces) = layout(room => wrapped(..pieces.pos().map(piece => fit(piece, room.width))))
