//! One text on all three engines: which cells differ, and where the engines part on these rows.

mod reasons;

use std::collections::VecDeque;

use foldhash::HashMap;
use itertools::Itertools;

use crate::diagnostic::{DialectName, Result, printable};
use crate::engine::Engine;
use crate::plan::{Op, Plan};
use crate::value::show::pad;
use crate::value::{Notation, Table, Type, Value, print};

/// Of a longer table, the rows that differ are shown first.
const SHOWN_ROWS: usize = 20;

/// What one engine makes of the text's last query.
pub(crate) struct Answer {
    pub dialect: DialectName,
    pub plan: Plan,
    pub engine: Engine,
    pub table: Table,
}

/// The answers side by side, and then the reasons. `*` marks a cell that differs. Columns on which all agree give way if
/// the lines would be wider than `room`.
pub(crate) fn report(outcomes: &[(DialectName, Result<Answer>)], room: usize) -> (Vec<String>, Vec<String>) {
    let answers = outcomes.iter().filter_map(|(_, outcome)| outcome.as_ref().ok()).collect_vec();
    let refusals = outcomes.iter().filter_map(|(dialect, outcome)| {
        let error = outcome.as_ref().err()?;
        let verb = if error.unsupported { "has no answer here" } else { "refuses this" };
        Some(printable(&format!("{dialect} {verb}: {}.", error.message)))
    });
    let mut words = refusals.collect_vec();
    let Some(first) = answers.first() else { return (Vec::new(), words) };
    let cells = answers.iter().map(|answer| comparable(&answer.table)).collect_vec();
    let lines = aligned(&cells);
    let cell = |side: usize, line: &[Option<usize>], at: usize| line[side].and_then(|row| cells[side][row].get(at));
    let differs = |line: &[Option<usize>], at| !(0..answers.len()).map(|side| cell(side, line, at)).all_equal();
    let width = answers.iter().map(|answer| answer.table.fields.len()).max().unwrap_or_default();
    let is_odd = |line: &[Option<usize>]| (0..width).any(|at| differs(line, at));
    let odd = lines.iter().filter(|line| is_odd(line)).count();
    let shown =
        lines.iter().enumerate().sorted_by_key(|(_, line)| !is_odd(line)).take(SHOWN_ROWS).sorted().collect_vec();

    let mut columns: Vec<Vec<String>> = Vec::new();
    for at in 0..width {
        let sides = if lines.iter().any(|line| differs(line, at)) { answers.len() } else { 1 };
        for (side, answer) in answers.iter().enumerate().take(sides) {
            let Some(field) = answer.table.fields.get(at) else { continue };
            let (values, notation) = (answer.table.column(at), answer.dialect.rules().notation);
            let text = |(_, line): &(usize, &Vec<Option<usize>>)| {
                let text = match line[side].map(|row| values.get(row)) {
                    None => "(no row)".to_owned(),
                    Some(Value::Null) => "NULL".to_owned(),
                    Some(value) => printable(&notation.print(&value, &field.ty)),
                };
                if differs(line, at) { text + " *" } else { text }
            };
            // Spark's name for an unnamed window is wider than a screen.
            let name = printable(field.name.split(" OVER (").next().unwrap_or_default());
            let titles = [if sides > 1 { answer.dialect.to_string() } else { String::new() }, name];
            columns.push(titles.into_iter().chain(shown.iter().map(text)).collect());
        }
    }
    let (all, is_wide) = (columns.len(), |line: &String| textwrap::core::display_width(line) > room);
    // Only a column that differs has an engine above it.
    while odd > 0
        && grid(&columns).iter().any(is_wide)
        && let Some(at) = columns.iter().rposition(|column| column[0].is_empty())
    {
        columns.remove(at);
    }
    let left_out = all - columns.len();
    words.extend(
        (left_out > 0).then(|| format!("Left out for want of room, as the same in all: {left_out} of the columns.")),
    );
    let is_sorted = first.plan.nodes().iter().any(|node| matches!(node.op, Op::Sort(_)));
    let reordered = is_sorted && lines.iter().any(|line| line.iter().all(Option::is_some) && !line.iter().all_equal());
    let names = answers.iter().map(|answer| answer.dialect).join(" and ").replacen(
        " and ",
        ", ",
        answers.len().saturating_sub(2),
    );
    words.push(match odd {
        _ if answers.len() == 1 => format!("Only {names} has an answer."),
        0 if reordered => format!("{names} give the same rows, in different orders."),
        0 => format!("{names} give the same values."),
        _ => format!("Rows that differ, at the cells marked *: {odd} of {}.", lines.len()),
    });
    words.extend(
        (shown.len() < lines.len()).then(|| format!("Only {} of the {} rows are shown.", shown.len(), lines.len())),
    );
    if odd > 0 || reordered {
        let reasons = reasons::all(&answers);
        words.extend(reasons.is_empty().then(|| "framewalk cannot name the cause.".to_owned()));
        words.extend(reasons.iter().map(|reason| printable(reason)));
    }
    (grid(&columns), words)
}

/// Whether two engines' tables have the same values. The error says how they differ.
pub(crate) fn same_rows(old: &Table, new: &Table, is_ordered: bool) -> Result<(), String> {
    let cells = [old, new].map(comparable);
    if old.height() != new.height() || old.fields.len() != new.fields.len() {
        return Err(format!("it would give {} rows, and not {}", new.height(), old.height()));
    }
    let spelt = |cell: &Option<String>| {
        cell.as_deref()
            .map_or("NULL".to_owned(), |text| text.parse().map_or(printable(text), |number: f64| number.to_string()))
    };
    for (row, line) in aligned(&cells).iter().enumerate() {
        let other = line[1].unwrap_or(row);
        let pairs = cells[0][row].iter().zip(&cells[1][other]).zip(&old.fields);
        if let Some(((was, now), field)) = pairs.into_iter().find(|((was, now), _)| was != now) {
            return Err(format!("in row {}, `{}` would be {} and not {}", row + 1, field.name, spelt(now), spelt(was)));
        }
        if is_ordered && other != row {
            return Err("the rows would come in another order".to_owned());
        }
    }
    Ok(())
}

fn grid(columns: &[Vec<String>]) -> Vec<String> {
    let width = |column: &Vec<String>| column.iter().map(|cell| textwrap::core::display_width(cell)).max();
    let widths = columns.iter().filter_map(width).collect_vec();
    let line =
        |at: usize| columns.iter().zip(&widths).map(|(column, width)| pad(&column[at], *width, false)).join("  ");
    let lines = (0..columns.first().map_or(0, Vec::len)).map(|at| line(at).trim_end().to_owned());
    lines.skip_while(String::is_empty).collect()
}

/// Each cell in a form that is the same where the values are: `3.0` and `3`, or `true` and MySQL's `1`.
fn comparable(table: &Table) -> Vec<Vec<Option<String>>> {
    let cell = |(value, ty): (&Value, &Type)| match value {
        Value::Null => None,
        Value::Bool(truth) => Some(u8::from(*truth).to_string()),
        _ if ty.is_fractional() || ty.is_numeric() && !ty.is_integer() => {
            // Doubles differ in their last digit with the order of a sum.
            Notation::Postgres.cast(value, ty, &Type::Double).ok().map(|number| match number.double() {
                whole if whole.fract() == 0.0 => format!("{}", whole + 0.0),
                number => format!("{number:.13e}"),
            })
        }
        _ => Some(print::cell(value, ty)),
    };
    table.rows().map(|row| row.iter().zip(table.fields.iter().map(|field| &field.ty)).map(cell).collect()).collect()
}

/// For each line, the row of each table that stands on it. Equal rows go together, and then those that are equal in the
/// columns on which the tables agree.
fn aligned(tables: &[Vec<Vec<Option<String>>>]) -> Vec<Vec<Option<usize>>> {
    let mut lines = (0..tables[0].len()).map(|row| vec![Some(row)]).collect_vec();
    let width = tables.iter().filter_map(|rows| rows.first()).map(Vec::len).min().unwrap_or_default();
    for (side, rows) in tables.iter().enumerate().skip(1) {
        let values =
            |rows: &[Vec<Option<String>>], at: usize| rows.iter().map(|row| row[at].clone()).sorted().collect_vec();
        let agreed = (0..width).filter(|at| values(&tables[0], *at) == values(rows, *at)).collect_vec();
        let mut free = (0..rows.len()).collect_vec();
        lines.iter_mut().for_each(|line| line.push(None));
        // A ranking has the same values in another order, so the columns are given up from the right.
        let keys = (0..=agreed.len()).rev().map(|count| agreed[..count].to_vec());
        for key in [(0..width).collect_vec()].into_iter().chain(keys) {
            let of = |row: &[Option<String>]| key.iter().map(|at| row[*at].clone()).collect_vec();
            let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::default();
            free.iter().for_each(|row| waiting.entry(of(&rows[*row])).or_default().push_back(*row));
            for (line, own) in lines.iter_mut().zip(&tables[0]).filter(|(line, _)| line[side].is_none()) {
                line[side] = waiting.get_mut(&of(own)).and_then(VecDeque::pop_front);
            }
            free = waiting.into_values().flatten().sorted().collect();
        }
        let mut free = free.into_iter();
        lines.iter_mut().skip(tables[0].len()).for_each(|line| line[side] = free.next());
        lines.extend(free.map(|row| [vec![None; side], vec![Some(row)]].concat()));
    }
    lines
}
