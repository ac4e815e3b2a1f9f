//! The cost in words and bars, as the command line, the REPL and the workbench all show it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Cost, OperatorKind, Task};
use crate::diagnostic::{plural, printable};

/// How many tasks get a bar of their own.
const BARS: usize = 6;
/// Where an operator's description starts, after its number and name.
const MARGIN: usize = 13;

impl Cost {
    /// Lines that fit `width` columns, if that is at least 40.
    pub(crate) fn lines(&self, width: usize, ascii: bool) -> Vec<String> {
        let width = width.max(40);
        let counts = [(self.shuffles(), "shuffle"), (self.sorts(), "sort"), (self.passes().count(), "Window operator")];
        let mut lines = wrap(&counts.map(|(count, noun)| plural(count, noun)).join(", "), "", width);
        lines.push(String::new());
        let mut charted = false;
        for (number, operator) in (1..).zip(&self.operators) {
            lines.extend(wrap(&operator.description, &format!("{number:>2}. {:<9}", operator.kind.name()), width));
            let remark = |text: &str| wrap(text, &" ".repeat(MARGIN), width);
            match &operator.kind {
                OperatorKind::Window(_) if charted => lines.extend(remark("The rows stay in the same tasks.")),
                OperatorKind::Window(pass) => {
                    lines.extend(pass.tasks.iter().flat_map(|tasks| bars(tasks, width, ascii)));
                    lines.extend(remark(&pass.tasks.as_deref().map_or(SAMPLED.to_owned(), verdict)));
                    charted = true;
                }
                OperatorKind::Sort => {}
                _ => charted = false,
            }
        }
        if self.operators.is_empty() {
            lines.extend(wrap("Each task works on its own rows, and none move.", "", width));
        }
        lines.push(String::new());
        let trims = self.operators.iter().any(|operator| matches!(operator.kind, OperatorKind::Trim));
        let trimmed = if trims { " The bars count the rows before any are trimmed." } else { "" };
        let model = format!("This is a model of Spark's plan, with {} shuffle partitions", self.tasks);
        let caveat = format!("{model}, before small tasks are merged.{trimmed}");
        lines.extend(wrap(&caveat, "", width));
        lines
    }
}

const SAMPLED: &str = "The rows are already divided by ranges of the key, so no hash picks their tasks.";

impl OperatorKind {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Shuffle => "Shuffle",
            Self::Sort => "Sort",
            Self::Window(_) => "Window",
            Self::Trim => "Trim",
            Self::Limit => "Limit",
            Self::Group => "Group",
            Self::Join => "Join",
            Self::Union => "Union",
            Self::Coalesce => "Coalesce",
        }
    }
}

/// `text` after `lead`, with its further lines indented as far.
fn wrap(text: &str, lead: &str, width: usize) -> Vec<String> {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(width).initial_indent(lead).subsequent_indent(&indent);
    textwrap::wrap(&printable(text), options).into_iter().map(String::from).collect()
}

/// The busiest tasks: `task  95  ████████  2  Asha`.
fn bars(tasks: &[Task], width: usize, ascii: bool) -> Vec<String> {
    let busiest: Vec<&Task> = tasks.iter().sorted_by_key(|task| Reverse(task.rows)).take(BARS).collect();
    let total: usize = tasks.iter().map(|task| task.rows).sum();
    let digits = busiest.first().map_or(0, |task| task.rows.to_string().len());
    let (full, empty) = if ascii { ("#", ".") } else { ("█", "·") };
    let length = ((width - MARGIN) / 3).min(40);
    let bar = |task: &&Task| {
        // A full bar is the whole table, so that an even spread looks light.
        let filled = (task.rows * length).div_ceil(total);
        let bar = full.repeat(filled) + &empty.repeat(length - filled);
        let start = format!("{:MARGIN$}task {:>3} {bar} {:>digits$}", "", task.number, task.rows);
        let others = if task.keys > 1 { format!(" and {} more", task.keys - 1) } else { String::new() };
        let label = printable(&task.heaviest) + &others;
        let room = width.saturating_sub(start.chars().count() + 2);
        let label = if room > 1 { textwrap::wrap(&label, room)[0].to_string() } else { String::new() };
        format!("{start}  {label}").trim_end().to_owned()
    };
    busiest.iter().map(bar).collect()
}

fn verdict(tasks: &[Task]) -> String {
    let total: usize = tasks.iter().map(|task| task.rows).sum();
    match tasks {
        [] => "There are no rows.".to_owned(),
        [_] => "One task gets every row, so one core does all the work.".to_owned(),
        _ => {
            let most = tasks.iter().map(|task| task.rows).max().unwrap_or(0);
            let shown =
                if tasks.len() > BARS { format!(", of which these are the {BARS} busiest") } else { String::new() };
            format!("{} tasks get rows{shown}. The busiest gets {most} of {total}.", tasks.len())
        }
    }
}
