//! A handout as one web page. Every slide is in the page as a real table, and the script only shows one at a time.

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use itertools::Itertools;

use super::code::{Code, Run};
use super::figure::{self, INKS, PALETTE, Stroke};
use super::tour::Slide;
use super::{Part, Tour, svg};
use crate::course::page::{is_web_address, spelt};
use crate::course::{Emphasis, Listing, Shown};
use crate::diagnostic::printable;
use crate::explain::walk::{Placement, Sheet, SheetColumn, Tone};
use crate::plan::dialect;
use crate::value::Field;

/// The page can load nothing and send nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// Gives the address of the page for another file of the pack, if there is one.
type OwnPage<'a> = &'a dyn Fn(&str) -> Option<String>;

/// `above` and `body` are markup already.
pub(super) fn framed(title: &str, above: &str, body: &str) -> String {
    let title = printable(title);
    let title = text(&title);
    let light = PALETTE.iter().map(|(name, light, _)| format!("--{name}:{light};")).join("");
    let dark = PALETTE.iter().map(|(name, _, dark)| format!("--{name}:{dark};")).join("");
    let inks = INKS.iter().map(|(class, colour)| format!(".{class}{{color:var(--{colour})}}")).join("");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<title>{title}</title>\n\
         <style>\n:root{{{light}}}\n@media screen and (prefers-color-scheme:dark){{:root{{color-scheme:dark;{dark}}}}}\n\
         {inks}\n{}</style>\n</head>\n<body>\n<main>{above}\n<h1>{title}</h1>\n{body}\n</main>\n\
         <footer>Made with framewalk.</footer>\n<script>\n{}</script>\n</body>\n</html>\n",
        include_str!("page.css"),
        include_str!("page.js"),
    )
}

pub(super) fn parts(all: &[Part], own_page: OwnPage) -> String {
    let shown = |part: &Shown| shown(part, own_page);
    let block = |run: &[Part]| match &run[0] {
        Part::Shown(Shown::Prose { marker, .. }) if !marker.is_empty() => {
            let tag = if marker.contains('.') { "ol" } else { "ul" };
            format!("<{tag}>{}</{tag}>", run.iter().filter_map(Part::shown).map(shown).join(""))
        }
        Part::Shown(part) => shown(part),
        Part::Answer(label, inner) => {
            format!("<details><summary>{}</summary>\n{}</details>", text(label), parts(inner, own_page))
        }
        Part::Tour(slides) => tour(slides),
        Part::Guess(answer, in_numbers) => format!(
            "<p class=\"guess\" data-answer=\"{}\"{}><label>Your prediction <input autocomplete=\"off\" size=\"12\"></label> \
             <button type=\"button\">Check</button> <span role=\"status\"></span></p>",
            attribute(answer),
            when(*in_numbers, " data-numbers")
        ),
    };
    all.chunk_by(Part::is_listed_with).map(block).join("\n")
}

fn shown(part: &Shown, own_page: OwnPage) -> String {
    let safe = |words: &str| text(&printable(words)).into_owned();
    let verbatim =
        |lines: &str| format!("<pre class=\"verbatim\" tabindex=\"0\">{}</pre>", lines.lines().map(safe).join("\n"));
    let piece = |piece @ (words, emphasis): &(String, Emphasis)| match emphasis {
        Emphasis::Link(address) => match is_web_address(address).then(|| address.clone()).or_else(|| own_page(address))
        {
            Some(address) => format!("<a href=\"{}\" rel=\"noreferrer\">{}</a>", attribute(&address), safe(words)),
            None => safe(&spelt(piece)),
        },
        Emphasis::Plain => safe(words),
        Emphasis::Strong => format!("<strong>{}</strong>", safe(words)),
        Emphasis::Code => format!("<code>{}</code>", safe(words)),
    };
    match part {
        Shown::Heading(title) => format!("<h2>{}</h2>", safe(title)),
        Shown::Prose { pieces, .. } if part.is_item() => element("li", [], &pieces.iter().map(piece).join("")),
        Shown::Prose { pieces, .. } => element("p", [], &pieces.iter().map(piece).join("")),
        Shown::Verdict(_, words) => format!("<p><strong>{}</strong></p>", safe(words)),
        Shown::Code(program) => code(&Code::new(program, &[])),
        Shown::Text(lines) => verbatim(lines),
        Shown::Tables(tables) => tables.iter().map(listing).join("\n"),
        Shown::Image(image) => match image.embedded() {
            Some(address) => format!("<p><img src=\"{address}\" alt=\"{}\"></p>", attribute(&printable(&image.words))),
            None => shown(&image.described(), own_page),
        },
        Shown::Refusal(error) => verbatim(&dialect::render(error, false)),
    }
}

/// ` class="..."`, or nothing.
fn class<const N: usize>(names: [&str; N]) -> String {
    let names = names.iter().filter(|name| !name.is_empty()).join(" ");
    if names.is_empty() { names } else { format!(" class=\"{names}\"") }
}

/// `inner` is markup already.
fn element<const N: usize>(tag: &str, classes: [&str; N], inner: &str) -> String {
    format!("<{tag}{}>{inner}</{tag}>", class(classes))
}

fn when(condition: bool, words: &str) -> &str {
    if condition { words } else { "" }
}

/// Words for a screen reader, where others see a line or a colour.
fn spoken(words: &str) -> String {
    if words.is_empty() { String::new() } else { format!("<span class=\"spoken\">{words}</span>") }
}

fn code(code: &Code) -> String {
    let run = |run: &Run| match run.class {
        Some(_) => element("span", [run.style()], &text(&run.text)),
        None => text(&run.text).into_owned(),
    };
    let stretch = |runs: &[Run]| {
        let inner: String = runs.iter().map(run).collect();
        if runs[0].lit { format!("<mark>{inner}</mark>") } else { inner }
    };
    let lines = code.lines.iter().map(|line| line.chunk_by(|a, b| a.lit == b.lit).map(stretch).join("")).join("\n");
    format!("<pre><code>{lines}</code></pre>")
}

/// A wide table scrolls sideways by itself, also with the keyboard.
fn scrolling(label: &'static str, style: &str, table: &str) -> String {
    format!(
        "<div{} role=\"group\" aria-label=\"{label}\" tabindex=\"0\"><table>{table}</table></div>",
        class(["scroll", style])
    )
}

fn listing(listing: &Listing) -> String {
    let (name, fields) = (printable(&listing.caption), &listing.table.fields);
    let caption = if name.is_empty() { name } else { format!("<caption>{}</caption>", text(&name)) };
    let number = |field: &Field| when(field.ty.is_numeric(), "number");
    let title =
        |field: &Field| format!("<th scope=\"col\"{}>{}</th>", class([number(field)]), text(&printable(&field.name)));
    let cell =
        |(cell, field): (&String, &Field)| element("td", [number(field), when(cell == "NULL", "faint")], &text(cell));
    let rows = listing.rows().map(|row| format!("<tr>{}</tr>", row.iter().zip(fields).map(cell).join("")));
    let head = fields.iter().map(title).join("");
    scrolling(
        "Table",
        if listing.is_prose { "words" } else { "values" },
        &format!("{caption}<thead><tr>{head}</tr></thead><tbody>{}</tbody>", rows.format("\n")),
    )
}

/// An element with `data-first` and `data-last` belongs to those slides.
fn tour(tour: &Tour) -> String {
    let numbered = tour.slides.iter().enumerate().collect_vec();
    let during =
        |run: &[(usize, &Slide)]| format!("data-first=\"{}\" data-last=\"{}\"", run[0].0, run[run.len() - 1].0);
    let button = |run: &[(usize, &Slide)], label: &str| {
        format!("<button type=\"button\" {}>{}</button>", during(run), text(label))
    };
    let steps = numbered.chunk_by(|(_, a), (_, b)| a.step == b.step).collect_vec();
    let mut maps = Vec::new();
    if steps.len() > 1 {
        let buttons = steps.iter().map(|run| button(run, &tour.steps[run[0].1.step])).join("");
        maps.push(format!("<div class=\"steps\" role=\"group\" aria-label=\"Steps of the query\">{buttons}</div>"));
    }
    for step in &steps {
        let stage = |run: &[(usize, &Slide)]| {
            let (stage, names) = run[0].1.stage?;
            Some(button(run, &format!("{} {}", stage as usize + 1, names[stage as usize])))
        };
        let buttons = step.chunk_by(|(_, a), (_, b)| a.stage == b.stage).filter_map(stage).collect_vec();
        if buttons.len() > 1 {
            let (range, buttons) = (during(step), buttons.concat());
            maps.push(format!("<div class=\"stages\" role=\"group\" aria-label=\"Stages\" {range}>{buttons}</div>"));
        }
    }
    let mut previous = String::new();
    let scene = |run: &[(usize, &Slide)]| {
        let first = run[0].1;
        let part = |(part, lit): &(String, bool)| element(if *lit { "mark" } else { "span" }, [], &text(part));
        let implied = first.implied.iter().map(part).join(" ");
        // Where all slides show at once, as on paper, the same text is not repeated.
        let key = first.code.lines.iter().map(|line| line.iter().map(|run| &run.text).join("")).join("\n")
            + &first.implied.iter().map(|(part, _)| part).join("");
        let again = std::mem::replace(&mut previous, key) == previous;
        format!(
            "<div{} {}>{}<p class=\"implied\">{implied}</p></div>\n{}",
            class(["query", when(again, "again")]),
            during(run),
            code(&first.code),
            run.iter().map(|(at, one)| slide(tour, one, *at)).join("\n")
        )
    };
    let scenes = numbered.chunk_by(|(_, a), (_, b)| a.code == b.code && a.implied == b.implied).map(scene).join("\n");
    let controls = "<div class=\"controls\"><button type=\"button\" class=\"back\">Back</button>\
        <button type=\"button\" class=\"next\">Next</button><button type=\"button\" class=\"play\">Play</button>\
        <span class=\"count\"></span><span class=\"keys\">Keys: ← →</span></div>";
    let reasons = match serde_json::to_string(&tour.reasons.all) {
        Ok(reasons) if !tour.reasons.all.is_empty() => {
            format!("<div class=\"tree\" data-reasons=\"{}\"></div>", attribute(&reasons))
        }
        _ => String::new(),
    };
    format!(
        "<section class=\"tour\" aria-label=\"The walk\" data-start=\"{}\">{}{}\n<div class=\"scenes\">{scenes}</div>{reasons}\n\
         <p class=\"spoken\" role=\"status\"></p></section>",
        tour.start,
        when(tour.slides.len() > 1, controls),
        maps.concat(),
    )
}

fn slide(tour: &Tour, slide: &Slide, at: usize) -> String {
    let paragraph =
        |style, words: &str| if words.is_empty() { String::new() } else { element("p", [style], &text(words)) };
    let number_line = slide.number_line.as_ref().map(|(name, lines)| svg::inline_number_line(name, lines));
    let explanation = &slide.explanation;
    let sentences = [
        paragraph("", &explanation.words),
        explanation.arithmetic.lines().map(|line| paragraph("arithmetic", line)).join(""),
        paragraph("warning", &explanation.caution),
        paragraph("pitfall warning", &slide.pitfall),
    ];
    format!(
        "<div class=\"slide\" data-step=\"{}\" data-first=\"{at}\" data-last=\"{at}\"><p class=\"place\">{}</p>{}{}{}<div class=\"why\">{}</div></div>",
        slide.step,
        text(&tour.title(slide)),
        scrolling("Rows", "", &sheet(&slide.sheet, &slide.reasons)),
        paragraph("faint", &slide.omitted),
        number_line.into_iter().chain(slide.chart.iter().map(svg::inline_chart)).join(""),
        sentences.join("\n")
    )
}

fn sheet(sheet: &Sheet, reasons: &[Vec<Option<usize>>]) -> String {
    let title = |column: &SheetColumn| match column.title.text.as_str() {
        "" => element("td", [lane(column)], ""),
        title => {
            let classes = class([lane(column), when(column.right, "number"), figure::style(column.title.tone)]);
            format!("<th scope=\"col\"{classes}>{}</th>", text(title))
        }
    };
    let mut body = String::new();
    for (at, index) in (sheet.rows.start..=sheet.rows.end).enumerate() {
        for banner in sheet.banners.iter().filter(|banner| banner.before == index) {
            let (style, words) = (figure::style(banner.text.tone), text(banner.text.text.trim_start_matches('▌')));
            let rest = |span: usize| format!("<td colspan=\"{span}\" class=\"{style}\">{words}</td></tr>\n");
            if banner.arrow.is_empty() {
                body += &format!("<tr class=\"banner\">{}", rest(sheet.columns.len()));
                continue;
            }
            let lanes = "<td class=\"lane\"></td>".repeat(sheet.arrow_lane);
            let elbow = stroke(Stroke::Elbow { down: banner.arrow.starts_with('╭'), head: false }, false);
            let rest = rest(sheet.columns.len() - sheet.arrow_lane - 1);
            body += &format!("<tr class=\"ghost\">{lanes}<td class=\"lane result\">{elbow}</td>{rest}");
        }
        if index < sheet.rows.end {
            let cells = (0..sheet.columns.len())
                .map(|column| cell(sheet, column, at, reasons.get(at).map_or(&[], Vec::as_slice)))
                .join("");
            let framed = class([when(sheet.frame.contains(&index) || sheet.shaded.contains(&index), "framed")]);
            body += &format!("<tr data-row=\"{}\"{framed}>{cells}</tr>\n", figure::row_number(sheet, at));
        }
    }
    format!("<thead><tr>{}</tr></thead><tbody>\n{body}</tbody>", sheet.columns.iter().map(title).join(""))
}

fn lane(column: &SheetColumn) -> &str {
    match column.kind {
        Placement::Gutter if !column.right => "lane",
        Placement::Mark => "mark",
        Placement::Pinned if [Tone::Result, Tone::Twin].contains(&column.title.tone) => "pinned",
        _ => "",
    }
}

fn cell(sheet: &Sheet, number: usize, at: usize, reasons: &[Option<usize>]) -> String {
    let column = &sheet.columns[number];
    let cell = &column.cells[at];
    let classes = class([lane(column), when(column.right, "number"), figure::style(cell.tone)]);
    if number == sheet.arrow_lane + 1 {
        return format!("<th scope=\"row\"{classes}>{}</th>", text(&cell.text));
    }
    let (drawn, words) = figure::stroke(column.kind, cell);
    let drawn = drawn.map(|drawn| stroke(drawn, cell.tone == Tone::Warning && words.is_empty())).unwrap_or_default();
    let words = match cell.tone {
        Tone::Faint if words == "·" => format!("<span aria-hidden=\"true\">·</span>{}", spoken("not yet")),
        Tone::Current => format!("<b>{}</b>", text(words)),
        Tone::Struck => format!("<s>{}</s>", text(words)),
        _ => text(words).into_owned(),
    };
    let reason =
        column.choice.and_then(|choice| *reasons.get(choice)?).filter(|_| !["", "·"].contains(&cell.text.as_str()));
    format!("<td{classes}{}>{drawn}{words}</td>", reason.map(|at| format!(" data-why=\"{at}\"")).unwrap_or_default())
}

fn stroke(stroke: Stroke, continues_a_tie: bool) -> String {
    let (classes, words) = match stroke {
        Stroke::Bracket { left, opens, closes } => (
            class(["bracket", if left { "left" } else { "right" }, when(opens, "opens"), when(closes, "closes")]),
            if left { "in the frame" } else { when(continues_a_tie, "ties with the row above") },
        ),
        Stroke::Elbow { down, head } => (
            class(["elbow", if down { "down" } else { "up" }, when(head, "head")]),
            if head { "current row" } else { "read from here" },
        ),
        Stroke::Shaft => (class(["shaft"]), ""),
        Stroke::Cursor => (class(["head"]), "current row"),
    };
    format!("<i{classes}></i>{}", spoken(words))
}
