//! Judges an answer by its results.
//!
//! 1. The answer runs beside the solution on the example and on `hidden` tables, with the ties in three orders.
//! 2. Where it fails, rows are removed for as long as it still does. What is left is the counterexample.
//! 3. If it behaves on each table like one of the solution's `variations`, that names the mistake. The task's
//!    own words for a wrong answer are given only if the `method` is the same too.
//! 4. A tutor then searches for a `repair`, and finds the `reason` by running the answer beside it.

mod checks;
mod compare;
mod domain;
mod hidden;
pub(super) mod implied;
mod marked;
mod method;
pub(crate) mod mistakes;
pub(super) mod practice;
mod program;
mod reason;
mod repair;
pub(super) mod rules;
pub(super) mod terms;
mod variations;
pub(super) mod verdict;

use std::cell::OnceCell;

use compare::Plain;
use itertools::Itertools;
use program::Program;

use super::{Listing, Shown, Task};
use crate::diagnostic::{Diagnostic, Form, Language, Result, Span, plural};
use crate::engine::window::Ties;
use crate::plan::same_name;
use crate::value::Table;

pub(crate) use marked::Marked;
pub(crate) use reason::Place;
pub(crate) use rules::Rules;
pub(crate) use terms::hundredths;
pub(crate) use verdict::{Counterexample, Telling, Verdict};

/// How many failing cases are shrunk in search of the smallest.
const SHRUNK_CASES: usize = 3;

/// An order in which an engine is free to meet the same rows: whether they are reversed, and how windows order ties.
type RowOrder = (bool, Ties);
const ROW_ORDERS: [RowOrder; 3] = [(false, Ties::InputOrder), (true, Ties::InputOrder), (false, Ties::Reversed)];

/// Set from outside to make the work stop.
pub(crate) type Cancel = std::sync::Arc<std::sync::atomic::AtomicBool>;

pub(crate) struct Grader<'a> {
    task: &'a Task,
    /// None in a students' edition, whose cases are its practice tables.
    solution: Option<Program>,
    nudged: std::sync::OnceLock<Option<[Program; 2]>>,
    /// The first is the example.
    cases: Vec<Case>,
    cancel: Cancel,
}

#[derive(Clone)]
struct Case {
    rows: hidden::Case,
    /// With the rows as they are, and reversed.
    tables: [Vec<Table>; 2],
    expected: Table,
    plain: Plain,
}

/// A program whose columns have been lined up with the solution's.
struct Answer {
    program: Program,
    columns: Vec<usize>,
}

/// Whether two results have the same rows, in any order and whatever their types.
pub(crate) fn same_rows(a: &Table, b: &Table) -> bool {
    Plain::new(a).same(&Plain::new(b), false)
}

impl Case {
    fn new(task: &Task, rows: hidden::Case, expected: impl FnOnce(&[Table]) -> Result<Table>) -> Result<Self> {
        let tables = [false, true].map(|reversed| {
            let table = |(rules, rows): (&Rules, &rules::Rows)| match reversed {
                true => rules.table(&rows.iter().rev().cloned().collect()),
                false => rules.table(rows),
            };
            task.data.iter().zip(&rows).map(table).collect_vec()
        });
        let expected = expected(&tables[0])?;
        Ok(Self { rows, tables, plain: Plain::new(&expected), expected })
    }
}

impl Answer {
    fn of_solution(program: Program) -> Self {
        Self { columns: (0..program.query.plan.columns.len()).collect(), program }
    }

    fn run(&self, case: &Case, (reversed, ties): (bool, Ties)) -> Result<Table> {
        Ok(compare::reordered(self.program.run(&case.tables[usize::from(reversed)], ties)?, &self.columns))
    }

    /// None if it stops with an error.
    fn plain(&self, case: &Case, order: RowOrder) -> Option<Plain> {
        self.run(case, order).ok().map(|table| Plain::new(&table))
    }
}

impl<'a> Grader<'a> {
    /// An error is a fault of the task.
    pub(crate) fn new(task: &'a Task) -> Result<Self> {
        let solution =
            task.solution.as_ref().map(|solution| Program::new(task, &solution.written(Form::Sql))).transpose()?;
        let mut grader =
            Self { task, solution, nudged: Default::default(), cases: Vec::new(), cancel: Cancel::default() };
        if grader.solution.is_none() {
            let cases =
                task.practice.iter().map(|(rows, expected)| Case::new(task, rows.clone(), |_| Ok(expected.clone())));
            grader.cases = cases.try_collect()?;
            return Ok(grader);
        }
        let cases = hidden::cases(&task.data, hidden::SEED)?.into_iter().map(|rows| grader.case(rows));
        grader.cases = cases.collect::<Result<_>>().map_err(|error| error.note("that is on a hidden table"))?;
        Ok(grader)
    }

    /// Lets the user stop the grading of an answer that is slow. It is then refused.
    pub(crate) fn stopped_by(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    fn case(&self, rows: hidden::Case) -> Result<Case> {
        let solution = self.solution.as_ref().ok_or_else(super::pack::task::no_solution)?;
        Case::new(self.task, rows, |tables| solution.run(tables, Ties::InputOrder))
    }

    /// With the example, for a run that can be stopped.
    fn session(&self) -> crate::session::Session {
        let mut session = self.task.session(&self.task.examples());
        (session.engine.cancel, session.engine.limits) = (self.cancel.clone(), program::limits());
        session
    }

    fn variations(&self) -> impl Iterator<Item = variations::Variation> {
        self.solution.iter().flat_map(|solution| variations::variations(self.task, solution))
    }

    pub(crate) fn grade(&self, source: &Span) -> Verdict {
        self.judge(source, |_, _, _| {})
    }

    /// The verdict, with the line at fault and the reason where those can be found.
    pub(crate) fn tutor(&self, source: &Span) -> Verdict {
        self.judge(source, |answer, telling, found| {
            // For homework, the repair is the student's to find.
            let (repair, mended) = self.solution.as_ref().and_then(|_| self.repair(answer, telling)).unzip();
            let on = |answer: &Answer| answer.program.on(&found.tables, found.ties);
            let parting = mended.and_then(|mended| reason::parting(&on(answer).ok()?, &on(&mended).ok()?).ok()?);
            let reason = parting.or_else(|| reason::difference(found, &on(answer).ok()?, &answer.columns).ok());
            (found.repair, found.reason) = (repair, reason.filter(|reason| !reason.words.is_empty()));
        })
    }

    fn judge(&self, source: &Span, explain: impl FnOnce(&Answer, (&Case, RowOrder), &mut Counterexample)) -> Verdict {
        let answer = match self.answer(source) {
            Ok(answer) => answer,
            Err(refusal) => return Verdict::Refused(refusal),
        };
        let failing = self.cases.iter().filter(|case| self.failing_order(&answer, case).is_some()).take(SHRUNK_CASES);
        let size = |case: &Case| case.rows.iter().map(Vec::len).sum::<usize>();
        let verdict = match failing.map(|case| self.shrunk(&answer, case)).min_by_key(size) {
            Some(case) => {
                let order = self.failing_order(&answer, &case).unwrap_or(ROW_ORDERS[0]);
                let mut found = self.failure(&answer, &case, order);
                explain(&answer, (&case, order), &mut found);
                Verdict::Failed(Box::new(found))
            }
            None if self.task.ordered && !answer.program.is_sorted() => Verdict::Unsorted,
            None => Verdict::Passed { tables: self.cases.len() },
        };
        answer.program.query.engine.check_cancelled().map_or_else(Verdict::Refused, |()| verdict)
    }

    /// The answer's result on the example beside the expected one, with the rows that differ marked.
    pub(crate) fn try_on_example(&self, source: &Span) -> Result<Vec<Shown>> {
        let mut shown = self.compare_on_example(source)?;
        let tables = self
            .session()
            .events(source)?
            .into_iter()
            .filter_map(|event| if let crate::session::Event::Show(query, _) = event { Some(query) } else { None });
        let tables: Vec<_> = tables.collect();
        for (number, query) in (1..).zip(&tables[..tables.len().saturating_sub(1)]) {
            shown.insert(number - 1, Shown::table(&format!("table {number} on the way"), query.table()?));
        }
        Ok(shown)
    }

    fn compare_on_example(&self, source: &Span) -> Result<Vec<Shown>> {
        let example = &self.cases[0];
        let expected = Listing::new("expected", example.expected.clone());
        let answer = match self.answer(source) {
            Ok(answer) => answer,
            // Half an answer is still worth seeing.
            Err(unfit) => {
                let yours = Listing::new("yours", Program::stopped_by(self.task, source, &self.cancel)?.query.table()?);
                let words = Shown::words(&format!("Not there yet: {}.", unfit.message));
                return Ok(vec![words, Shown::Tables(vec![expected, yours])]);
            }
        };
        let yours = answer.run(example, ROW_ORDERS[0])?;
        let (plain, ordered) = (Plain::new(&yours), self.task.ordered);
        let expected = expected.marking(example.plain.unmatched(&plain, ordered));
        let yours = Listing::new("yours", yours).marking(plain.unmatched(&example.plain, ordered));
        let words = match plain.same(&example.plain, ordered) {
            true => "That is the expected result. Submitting tries other data too.",
            false => "That is not the expected result yet.",
        };
        Ok(vec![Shown::words(words), Shown::Tables(vec![expected, yours])])
    }

    /// The verdict alone, without the search for the smallest counterexample.
    pub(crate) fn passes(&self, source: &Span) -> Result<bool> {
        let answer = self.answer(source)?;
        Ok(self.is_right(&answer) && (!self.task.ordered || answer.program.is_sorted()))
    }

    fn is_right(&self, answer: &Answer) -> bool {
        self.cases.iter().all(|case| self.failing_order(answer, case).is_none())
    }

    /// The spoilt versions of the solution that still pass: each one's name, such as `no-partition:1`, and its text.
    pub(crate) fn spoilt_but_passing(&self) -> Vec<(String, Span)> {
        let judge = |variation: variations::Variation| {
            let named = (format!("{}:{}", variation.mistake, variation.window?), variation.program.source.clone());
            self.is_right(&Answer::of_solution(variation.program)).then_some(named)
        };
        self.variations().filter_map(judge).collect()
    }

    /// Refuses a program that does not run on the example, cannot have the right columns, or breaks the task's terms.
    fn answer(&self, source: &Span) -> Result<Answer> {
        let answer = self.lined_up(Program::stopped_by(self.task, source, &self.cancel)?)?;
        self.task.terms.allow(&answer.program.plans).map(|()| answer)
    }

    fn lined_up(&self, program: Program) -> Result<Answer> {
        let (source, example) = (program.source.clone(), &self.cases[0]);
        let result = program.run(&example.tables[0], Ties::InputOrder)?;
        if !program.reads_its_tables() {
            let names = self.task.data.iter().map(|rules| format!("`{}`", rules.name)).join(" and ");
            return Err(Diagnostic::new(format!("this answer does not read {names}"))
                .help("use the task's tables, by their names"));
        }
        let (expected, given) = (&example.expected.fields, &result.fields);
        if expected.len() != given.len() {
            let names = expected.iter().map(|field| &field.name).join(", ");
            let counts = format!("{}, and the task asks for {}", plural(given.len(), "column"), expected.len());
            return Err(Diagnostic::new(format!("this answer gives {counts}")).help(format!("return {names}")));
        }
        if let Some(name) = self.task.names.iter().find(|name| !given.iter().any(|field| same_name(&field.name, name)))
        {
            return Err(Diagnostic::new(format!("the task asks for a column named `{name}`"))
                .help(source.language.pick(format!("write AS {name} after it"), format!("add .alias(\"{name}\")"))));
        }
        let orders = compare::column_orders(expected, given, &self.task.names);
        let fits =
            |order: &&Vec<usize>| Plain::new(&compare::reordered(result.clone(), order)).same(&example.plain, false);
        let columns = orders.iter().find(fits).or(orders.first()).cloned().unwrap_or_default();
        Ok(Answer { program, columns })
    }

    fn agrees(&self, answer: &Answer, case: &Case, order: RowOrder) -> bool {
        answer.plain(case, order).is_some_and(|plain| plain.same(&case.plain, self.task.ordered))
    }

    fn failing_order(&self, answer: &Answer, case: &Case) -> Option<(bool, Ties)> {
        let order = ROW_ORDERS.into_iter().find(|order| !self.agrees(answer, case, *order))?;
        (!self.rounds_on_an_edge(case)).then_some(order)
    }

    fn rounds_on_an_edge(&self, case: &Case) -> bool {
        let nudged = self.nudged.get_or_init(|| variations::nudged(self.task, self.solution.as_ref()?));
        let run = |program: &Program| program.run(&case.tables[0], Ties::InputOrder);
        let results = nudged.as_ref().map(|nudged| nudged.each_ref().map(run));
        matches!(results, Some([Ok(down), Ok(up)]) if !same_rows(&down, &up))
    }

    /// The case without each row that the failure does not need.
    fn shrunk(&self, answer: &Answer, case: &Case) -> Case {
        let mut least = case.clone();
        loop {
            let mut shrank = false;
            // Later tables go first, since their rows may refer to those of earlier ones.
            let rows =
                (0..least.rows.len()).flat_map(|table| (0..least.rows[table].len()).map(move |row| (table, row)));
            for (table, row) in rows.collect_vec().into_iter().rev() {
                let mut rows = least.rows.clone();
                rows[table].remove(row);
                let smaller = hidden::is_allowed(&self.task.data, &rows).then(|| self.case(rows).ok()).flatten();
                if let Some(smaller) = smaller.filter(|smaller| self.failing_order(answer, smaller).is_some()) {
                    (least, shrank) = (smaller, true);
                }
            }
            if !shrank {
                return least;
            }
        }
    }

    fn failure(&self, answer: &Answer, case: &Case, order: RowOrder) -> Counterexample {
        let (actual, by_luck) =
            (answer.run(case, order), ROW_ORDERS.iter().any(|order| self.agrees(answer, case, *order)));
        let plain = actual.as_ref().map(Plain::new).ok();
        // Rows are marked by their place only if the order is all that is wrong.
        let by_place = plain.as_ref().is_some_and(|plain| plain.same(&case.plain, false));
        let marked =
            plain.map(|plain| [case.plain.unmatched(&plain, by_place), plain.unmatched(&case.plain, by_place)]);
        let (mistake, wrong) = match by_luck && order.1 == Ties::Reversed && answer.program.leans_on_a_sort() {
            true => (Some(mistakes::SORT_BEFORE_GROUP.to_owned()), None),
            false => self.diagnosis(answer, case, by_luck),
        };
        Counterexample {
            tables: case.tables[usize::from(order.0)].clone(),
            ties: order.1,
            expected: case.expected.clone(),
            actual,
            marked: marked.unwrap_or_default(),
            by_luck,
            right_on_example: self.agrees(answer, &self.cases[0], ROW_ORDERS[0]),
            mistake,
            wrong,
            answer: answer.program.source.clone(),
            repair: None,
            reason: None,
        }
    }

    /// The mistake's id, and the place of the task's wrong answer that explains it.
    fn diagnosis(&self, answer: &Answer, telling: &Case, by_luck: bool) -> (Option<String>, Option<usize>) {
        let others = self.cases.iter().map(|case| (case, ROW_ORDERS[0]));
        let trials = ROW_ORDERS.map(|order| (telling, order)).into_iter().chain(others);
        let trials = trials.map(|(case, order)| (case, order, OnceCell::new())).collect_vec();
        let behaves_like = |other: &Answer| {
            trials.iter().all(|(case, order, own)| {
                match (own.get_or_init(|| answer.plain(case, *order)), other.plain(case, *order)) {
                    (Some(own), Some(other)) if own.same(&other, self.task.ordered) => true,
                    (None, None) => true,
                    _ => self.rounds_on_an_edge(case),
                }
            })
        };
        let alike = self.task.wrong.iter().positions(|wrong| {
            self.answer(&wrong.query.written(Form::of(Language::Sql, answer.program.source.dialect)))
                .is_ok_and(|wrong| behaves_like(&wrong))
        });
        let alike = alike.collect_vec();
        let explained = alike.iter().copied().find(|at| {
            [Form::Sql, Form::PySpark, answer.program.source.form()].into_iter().any(|form| {
                Program::new(self.task, &self.task.wrong[*at].query.written(form))
                    .is_ok_and(|wrong| method::same(&wrong.query.plan, &answer.program.query.plan))
            })
        });
        // The words for a usual mistake speak only of behaviour, so they are true whatever the method.
        let is_usual = |at: &usize| mistakes::find(&self.task.wrong[*at].mistake).is_some();
        let listed = explained.or(alike.into_iter().find(is_usual));
        let listed_id = listed.map(|at| &self.task.wrong[at].mistake);
        // Several variations can behave alike. The author knows which of them is meant.
        let mut alike = self
            .variations()
            .filter_map(|variation| behaves_like(&Answer::of_solution(variation.program)).then_some(variation.mistake));
        let first = alike.next();
        let mut is_among_them = |id: &String| first.as_ref().is_none_or(|first| first == id) || alike.contains(id);
        match listed_id {
            Some(id) if mistakes::find(id).is_none() || is_among_them(id) => (Some(id.clone()), explained),
            _ => (first.or(by_luck.then(|| mistakes::NO_TIEBREAKER.to_owned())), None),
        }
    }
}
