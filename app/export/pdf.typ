// Lays out the document that pdf.py passes. It must import no package, since Typst would download that.
#let data = json(bytes(sys.inputs.document))
#let (soft, amber) = (rgb("#626863"), rgb("#855600"))
#let PART = 33 // items or rows
#let direction(it) = if it.rtl { rtl } else { ltr }

#set document(title: data.title, author: "Footnote")
#set page(paper: "a4", margin: 24mm, numbering: "1")
// Typst brings this font, and takes the scripts that it lacks from those of the system.
#set text(font: "Libertinus Serif", size: 11pt)
#set par(leading: 0.6em, spacing: 1em)
#set list(spacing: 0.75em)
#set enum(spacing: 0.75em)
#set footnote.entry(indent: 0pt, gap: 0.45em)
#show footnote.entry: set text(size: 8.5pt, weight: "regular", dir: ltr)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(size: 14pt)
#show heading.where(level: 2): set text(size: 11.5pt)

// An address or a code breaks only if it is wider than its column, and gains no character by that.
#let code(string) = {
  let breakable = string.clusters().join(h(0.001pt))
  if string.len() <= 200 { box(breakable) } else { breakable } // a box cannot go on over the page
}
#let words(string) = {
  let done = 0
  for found in string.matches(regex("[!-~]{30,}")) {
    [#string.slice(done, found.start)#code(found.text)]
    done = found.end
  }
  [#string.slice(done)]
}

#let mark(it) = {
  let name = label("note-" + str(it.number))
  if not it.is_first { return footnote(name) }
  let note = data.notes.at(it.number - 1)
  let place = emph(words(note.place))
  let body = {
    " “" + text(dir: direction(note), words(note.quote)) + "” " + if note.rtl { "\u{200e}" }
    if note.link == "" { place } else { link(note.link, place) }
    if note.origin != "" { text(fill: soft, " (" + words(note.origin) + ")") }
  }
  [#footnote(body)#name]
}

#let claim(it, is_rtl) = {
  highlight(fill: rgb(it.wash), words(it.text))
  if it.label != "" { " " + box(text(size: 7.5pt, weight: "bold", fill: rgb(it.ink), upper(it.label))) }
  if is_rtl { "\u{200f}" }
  it.marks.map(mark).join(super(","))
}

#let inline(it) = for (at, piece) in it.pieces.enumerate() {
  if type(piece) == str { words(piece) } else if "verdict" in piece { claim(piece, it.rtl) } else {
    if at > 0 and type(it.pieces.at(at - 1)) != str { super(",") }
    if it.rtl { "\u{200f}" } // or the mark would join a number before it
    mark(piece)
  }
}

#let directed(it, body) = {
  set text(dir: direction(it))
  block(width: 100%, body)
}
#let passage(it) = directed(it, inline(it))

#text(size: 20pt, weight: "bold", passage(data.heading))
#line(length: 100%, stroke: 0.5pt + soft)

#for it in data.elements {
  if it.kind == "heading" {
    set text(dir: direction(it.text))
    heading(level: it.level, inline(it.text))
  } else if it.kind == "items" {
    // Each footnote has its whole block laid out again, so a long list goes in parts.
    for (number, items) in it.items.map(inline).chunks(PART).enumerate() {
      set block(above: 0.75em) if number > 0
      set block(below: 0.75em) if (number + 1) * PART < it.items.len()
      directed(it, if it.start == none { list(..items) } else { enum(start: it.start + number * PART, ..items) })
    }
  } else if it.kind == "table" {
    let (header, ..rows) = it.rows
    set text(size: 10pt)
    let notes = rows.flatten().map(cell => cell.pieces).flatten().filter(piece => type(piece) != str)
    for rows in if notes.len() > 3 * PART { rows.chunks(PART) } else { (rows,) } { table(
      columns: it.shares.map(share => share * 1fr),
      stroke: (_, row) => (bottom: if row == 0 { 0.7pt } else { 0.3pt + luma(170) }),
      table.header(
        repeat: header.all(cell => cell.pieces.all(piece => type(piece) == str)),
        ..header.map(cell => strong(passage(cell))),
      ),
      ..rows.flatten().map(cell => table.cell(breakable: cell.pieces.any(
        piece => type(piece) == str and piece.len() > 600,
      ), passage(cell))),
    ) }
  } else if it.kind == "answer" {
    text(size: 15pt, weight: "bold", passage(it.text))
  } else if it.kind == "warning" {
    block(stroke: (left: 2pt + amber), inset: (left: 8pt, y: 2pt), text(fill: amber, passage(it.text)))
  } else if it.kind == "remark" {
    text(size: 9pt, fill: soft, passage(it.text))
  } else {
    passage(it.text)
  }
}
