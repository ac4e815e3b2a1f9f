//! The parts of a lesson's page, as lines.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::code::Code;
use super::{PagerLine, mistake_lines, theme, wrapped};
use crate::course::{Emphasis, Listing, Shown};
use crate::diagnostic::{plural, printable};
use crate::explain::walk::cell;
use crate::explain::walk::sheet::shortened;
use crate::ui::console::prose;
use crate::value::show::pad;

/// Longer lines of prose are hard to read.
const WIDEST_PROSE: u16 = 96;
const MOST_ROWS: usize = 40;
const BETWEEN_TABLES: usize = 4;

/// With a blank line between the parts, but not between the items of a list, nor under a heading.
pub(crate) fn rows(parts: &[Shown], width: u16) -> Vec<PagerLine> {
    let mut rows = Vec::new();
    let mut before = None;
    // Tables that follow one another share their lines if they can.
    for run in parts.chunk_by(|a, b| matches!((a, b), (Shown::Tables(_), Shown::Tables(_)))) {
        let close = |before: &Shown| matches!(before, Shown::Heading(_)) || (before.is_item() && run[0].is_item());
        rows.extend(before.replace(&run[0]).is_some_and(|before| !close(before)).then(PagerLine::default));
        let own = match run {
            [part] => lines(part, width),
            _ => side_by_side(run.iter().map(|part| lines(part, width)), width),
        };
        rows.extend(own.into_iter().map(PagerLine::from));
    }
    rows
}

pub(crate) fn lines(part: &Shown, width: u16) -> Vec<Line<'static>> {
    let narrow = width.min(WIDEST_PROSE);
    match part {
        Shown::Heading(title) => wrapped(title, narrow, theme::KEY),
        Shown::Prose { marker, pieces } => paragraph(marker, pieces, narrow),
        Shown::Verdict(true, words) => wrapped(&format!("✓ {words}"), narrow, theme::RIGHT),
        Shown::Verdict(false, words) => wrapped(&format!("✗ {words}"), narrow, theme::WARNING.bold()),
        Shown::Code(source) => {
            let code = Code::new(source);
            let line = |row| [Span::raw("  ")].into_iter().chain(code.pieces(row).map(|(_, piece)| piece)).collect();
            code.rows(width - 2).into_iter().map(line).collect()
        }
        Shown::Text(text) => text.lines().map(|line| Line::raw(format!("  {}", printable(line)))).collect(),
        Shown::Tables(listings) => side_by_side(listings.iter().map(|listing| table(listing, width)), width),
        Shown::Image(image) => lines(&image.described(), width),
        Shown::Refusal(error) => mistake_lines(error, narrow),
    }
}

fn paragraph(marker: &str, pieces: &[(String, Emphasis)], width: u16) -> Vec<Line<'static>> {
    let pieces = pieces.iter().map(|piece| (crate::course::page::spelt(piece), &piece.1)).collect_vec();
    let text: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
    let mut characters = pieces.iter().flat_map(|(text, emphasis)| text.chars().map(move |c| (c, *emphasis)));
    let line = |(number, line): (usize, std::borrow::Cow<str>)| {
        // Wrapping drops nothing but the spaces at which it breaks.
        let own = line.chars().filter_map(|wanted| characters.find(|(c, _)| *c == wanted)).collect_vec();
        let spans = own.chunk_by(|a, b| a.1 == b.1).map(|run| {
            let style = match run[0].1 {
                Emphasis::Plain => Style::new(),
                Emphasis::Strong => theme::STRONG,
                Emphasis::Code => theme::CODE,
                Emphasis::Link(_) => Style::new().underlined(),
            };
            Span::styled(run.iter().map(|(c, _)| c).collect::<String>(), style)
        });
        let lead = Span::raw(pad(if number == 0 { marker } else { "" }, marker.width(), false));
        [lead].into_iter().chain(spans).collect()
    };
    let room = usize::from(width).saturating_sub(marker.width()).max(1);
    textwrap::wrap(&text, prose(room)).into_iter().enumerate().map(line).collect()
}

fn table(listing: &Listing, room: u16) -> Vec<Line<'static>> {
    let (table, shown) = (&listing.table, listing.table.height().min(MOST_ROWS));
    let texts = |(field, column): (&crate::value::Field, crate::value::Column)| {
        [printable(&field.name)].into_iter().chain((0..shown).map(|row| cell(&column, row))).collect_vec()
    };
    let columns = table.fields.iter().zip(table.columns()).map(texts).collect_vec();
    let widths = columns.iter().map(|texts| texts.iter().map(|text| text.width()).max().unwrap_or(0)).collect_vec();
    let fits = |cap: &usize| widths.iter().map(|width| width.min(cap) + 2).sum::<usize>() <= room.into();
    let cap = (6..=usize::from(room)).rfind(fits).unwrap_or(6);
    let line = |at: usize| {
        let marked = at > 0 && listing.marked.contains(&(at - 1));
        let piece = |(index, texts): (usize, &Vec<String>)| {
            let style = match texts[at].as_str() {
                _ if at == 0 => theme::STRONG,
                _ if marked => theme::WARNING.bold(),
                "NULL" => theme::FAINT,
                _ => Style::new(),
            };
            let text = pad(&shortened(&texts[at], cap), widths[index].min(cap), table.fields[index].ty.is_numeric());
            Span::styled(format!("{} {text}", if marked && index == 0 { "≠" } else { " " }), style)
        };
        columns.iter().enumerate().map(piece).collect()
    };
    let caption = Some(&listing.caption).filter(|caption| !caption.is_empty());
    let rest = match table.height() - shown {
        0 => (shown == 0).then(|| "  no rows".to_owned()),
        more => Some(format!("  and {}", plural(more, "more row"))),
    };
    let faint = |text: String| Line::from(Span::styled(text, theme::FAINT));
    let caption = caption.map(|caption| Line::from(Span::styled(format!("  {}", printable(caption)), theme::CODE)));
    caption.into_iter().chain((0..=shown).map(line)).chain(rest.map(faint)).collect()
}

/// A table that does not fit beside the ones before it starts a new band under them.
fn side_by_side(tables: impl Iterator<Item = Vec<Line<'static>>>, room: u16) -> Vec<Line<'static>> {
    let widest = |lines: &[Line]| lines.iter().map(Line::width).max().unwrap_or(0);
    let (mut lines, mut band) = (Vec::new(), 0);
    for table in tables {
        let mut left = widest(&lines[band..]);
        if left > 0 && left + BETWEEN_TABLES / 2 + widest(&table) > room.into() {
            lines.push(Line::default());
            (band, left) = (lines.len(), 0);
        } else if left > 0 {
            left = (left + BETWEEN_TABLES).min(usize::from(room) - widest(&table));
        }
        lines.resize(lines.len().max(band + table.len()), Line::default());
        for (line, own) in lines[band..].iter_mut().zip(table) {
            line.push_span(" ".repeat(left - line.width()));
            line.extend(own);
        }
    }
    lines
}
