//! Quick questions. Each is drawn from a seed and answered by the engine. One that turns out to have two right
//! answers, or an answer that depends on the order of tied rows, is thrown away for the next.

mod data;
mod window;

use data::Data;
use fastrand::Rng;
use itertools::Itertools;
use window::{TOPICS, Window};

use super::question::{Choice, Expected, Question};
use crate::course::{Ask, Moment, Shown, View};
use crate::diagnostic::{Diagnostic, DialectName, Form, Result, Span};
use crate::engine::window::Ties;
use crate::explain::walk::{Stage, Walk};
use crate::language::print::{pyspark, sql};
use crate::value::{Column, Field, Table};

const SHUFFLES: &str = "shuffles-and-skew";
const FORWARD_FILL: &str = "forward-fill";
const CHOICES: usize = 4;
/// Most draws can be used, so this many never all fail.
const DRAWS: usize = 200;

pub(crate) struct Quick {
    pub concept: &'static str,
    pub question: Question,
}

/// What a question is being made of.
struct Draw {
    random: Rng,
    form: Form,
    data: Data,
    window: Window,
}

pub(crate) fn covers(concept: &str, form: Form) -> bool {
    let is_sparks = [SHUFFLES, FORWARD_FILL].contains(&concept);
    if is_sparks { form.dialect().is_spark() } else { TOPICS.iter().any(|(topic, _)| *topic == concept) }
}

/// The question of a seed is the same in SQL and in PySpark.
pub(crate) fn question(seed: u64, concept: Option<&str>, form: Form) -> Result<Quick> {
    let mut random = Rng::with_seed(seed);
    let topic = match concept {
        Some(concept) => TOPICS.iter().find(|(topic, _)| *topic == concept),
        None if form.dialect().is_spark() => TOPICS.get(random.usize(..=TOPICS.len())),
        None => random.choice(TOPICS.iter().filter(|(topic, _)| *topic != FORWARD_FILL).collect_vec()),
    };
    let concept = topic.map_or(SHUFFLES, |(concept, _)| *concept);
    // Neither server has IGNORE NULLS, or shuffles.
    let form =
        if [SHUFFLES, FORWARD_FILL].contains(&concept) { Form::of(form.language(), DialectName::Spark) } else { form };
    // Some kinds fail more often than others, so one is kept to for a while.
    let mut kind = random.u8(..6);
    for draws in 1..=DRAWS {
        if draws % 12 == 0 {
            kind = random.u8(..6);
        }
        let data = Data::new(&mut random, ["nulls", FORWARD_FILL].contains(&concept));
        let window = Window::about(topic.unwrap_or(&TOPICS[0]), &mut random);
        let draw = Draw { random: random.fork(), form, data, window };
        let question = match kind {
            _ if topic.is_none() => draw.shuffles(),
            0 | 1 if concept == "ties" => draw.rankings(),
            1 | 2 if window.uses_frame() => draw.about_a_row(Ask::Frame),
            2 | 3 => draw.pick_the_window(),
            4 => draw.find_the_bug(),
            _ => draw.about_a_row(Ask::Value),
        };
        if let Some(question) = question? {
            return Ok(Quick { concept, question });
        }
    }
    Err(Diagnostic::new(format!("the seed {seed} gives no question")).help("try another"))
}

impl Draw {
    fn source(&self, window: Window) -> Span {
        window.source(self.data.situation, self.form.language()).in_dialect(self.form.dialect())
    }

    fn moment(&self, window: Window, row: usize) -> Moment {
        Moment { row, ..Moment::new(self.data.session(), self.source(window)) }
    }

    /// Those that the engine has.
    fn mistakes(&self, window: Window) -> Vec<Window> {
        window.mistakes().into_iter().filter(|other| self.form.dialect().is_spark() || !other.ignores_nulls()).collect()
    }

    /// In each of the two orders that its ties can have.
    fn walks(&self, window: Window) -> Result<[Walk; 2]> {
        let walk = |ties| Moment { ties, ..self.moment(window, 0) }.walk();
        Ok([walk(Ties::InputOrder)?, walk(Ties::Reversed)?])
    }

    /// Its results, unless they depend on the order of ties.
    fn settled(&self, window: Window) -> Result<Option<Column>> {
        let [one, other] = self.walks(window)?.map(|walk| walk.by_row());
        Ok(same(&one, &other).then_some(one))
    }

    /// One of the rows for which `fits` holds in `walk`. The first of a partition teaches least.
    fn choose_row(&mut self, walk: &Walk, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let telling = |row: &usize| {
            let place = walk.layout.place(walk.position(*row));
            place.partition.len() > 2 && place.peers.end > place.partition.start + 1 && fits(*row)
        };
        self.random.choice((0..walk.height()).filter(telling).collect_vec())
    }

    fn about_a_row(mut self, ask: Ask) -> Result<Option<Question>> {
        let walks = self.walks(self.window)?;
        let answer = |walk: &Walk, row: usize| match ask {
            Ask::Frame => format!("{:?}", walk.frame_rows(row)),
            _ => walk.value(walk.position(row)),
        };
        let Some(row) = self.choose_row(&walks[0], |row| answer(&walks[0], row) == answer(&walks[1], row)) else {
            return Ok(None);
        };
        let words = match ask {
            Ask::Frame => format!("Mark the rows that are in the frame of row #{}.", row + 1),
            _ => format!("What does row #{} get?", row + 1),
        };
        self.row_question(&words, ask, &walks[0], row).map(Some)
    }

    fn rankings(mut self) -> Result<Option<Question>> {
        let walks = [window::ROW_NUMBER, window::RANK, window::DENSE_RANK]
            .map(|function| self.moment(self.window.calling(function), 0).walk());
        let walks: Vec<Walk> = walks.into_iter().try_collect()?;
        let values =
            |row| walks.iter().map(move |walk| (walk.call.call.name.to_owned(), walk.value(walk.position(row))));
        // Only a row without a tie of its own has a certain row_number, and only after a tie do the three differ.
        let fits = |row: usize| {
            walks[0].layout.place(walks[0].position(row)).peers.len() == 1 && !values(row).map(|(_, v)| v).all_equal()
        };
        let Some(row) = self.choose_row(&walks[0], fits) else { return Ok(None) };
        let words = format!("Fill in the three rankings of row #{}, each over this window.", row + 1);
        let question = self.row_question(&words, Ask::Value, &walks[1], row)?;
        Ok(Some(Question { expected: Expected::Values(values(row).collect()), ..question }))
    }

    /// `walk` explains the answer.
    fn row_question(&self, words: &str, ask: Ask, walk: &Walk, row: usize) -> Result<Question> {
        let mut question = Question::about(self.moment(self.window, row), ask, None)?;
        let explanation = walk.explain(Stage::Frame, row);
        let why = [explanation.words, explanation.arithmetic];
        question.why = why.iter().filter(|part| !part.is_empty()).map(|part| Shown::plain(part)).collect();
        Ok(Question { prompt: vec![Shown::words(words), Shown::Code(self.source(self.window))], ..question })
    }

    fn pick_the_window(self) -> Result<Option<Question>> {
        let Some(result) = self.settled(self.window)? else { return Ok(None) };
        let prompt = vec![Shown::words("Which window gave the column `result`?"), self.table(&[("result", &result)])];
        let rivals = self.mistakes(self.window);
        self.choice(prompt, &result, rivals, |draw, window| Shown::Code(draw.source(window)))
    }

    fn find_the_bug(mut self) -> Result<Option<Question>> {
        let mistakes = self.mistakes(self.window);
        let Some(buggy) = self.random.choice(mistakes) else { return Ok(None) };
        let (Some(wanted), Some(got)) = (self.settled(self.window)?, self.settled(buggy)?) else { return Ok(None) };
        if same(&wanted, &got) {
            return Ok(None);
        }
        let prompt = vec![
            Shown::words("Find the bug. Which one change makes this give `wanted`?"),
            Shown::Code(self.source(buggy)),
            self.table(&[("wanted", &wanted), ("got", &got)]),
        ];
        let rivals = self.mistakes(buggy);
        self.choice(prompt, &wanted, rivals, |draw, window| {
            Shown::words(&buggy.change_to(window, draw.data.situation, draw.form.language()))
        })
    }

    /// The wrong choices are those of the `rivals` that give `result` in no order of their ties.
    fn choice(
        mut self,
        prompt: Vec<Shown>,
        result: &Column,
        mut rivals: Vec<Window>,
        label: impl Fn(&Self, Window) -> Shown,
    ) -> Result<Option<Question>> {
        self.random.shuffle(&mut rivals);
        let (mut windows, mut row) = (Vec::new(), 0);
        for rival in rivals {
            let [one, other] = self.walks(rival)?.map(|walk| walk.by_row());
            let difference = one.values().zip(result.values()).position(|(own, right)| own != right);
            if let Some(difference) = difference.filter(|_| !same(&other, result) && windows.len() + 1 < CHOICES) {
                windows.push(rival);
                row = row.max(difference);
            }
        }
        if windows.len() < 2 {
            return Ok(None);
        }
        let right = self.random.usize(..=windows.len());
        windows.insert(right, self.window);
        let options = windows.into_iter().map(|own| Choice { label: label(&self, own), window: self.source(own) });
        let (expected, moment) =
            (Expected::Choice { options: options.collect(), right }, self.moment(self.window, row));
        Ok(Some(Question { prompt, rows: None, expected, why: Vec::new(), moment, view: None }))
    }

    fn shuffles(mut self) -> Result<Option<Question>> {
        let (names, language) = (self.data.situation, self.form.language());
        let groups = [Some(names.group), Some(names.group), Some(names.time), None];
        // Sorted, so that windows with one partition follow each other, as a careful author writes them.
        let partitions = (0..self.random.usize(2..=3)).map(|_| self.random.usize(..groups.len())).sorted();
        let partitions = partitions.collect_vec();
        let all_together = partitions.iter().any(|group| groups[*group].is_none());
        let calls = partitions.into_iter().zip(["sum", "max", "min"]).map(|(group, function)| {
            let (group, measure) = (groups[group], names.measure);
            let order =
                [None, Some(measure), Some(names.time)][self.random.usize(..3)].filter(|key| Some(*key) != group);
            let keys = |spell: fn(&str) -> String| [group, order].map(|key| Vec::from_iter(key.map(spell)));
            let ([group, order], [python_group, python_order]) = (keys(sql::name), keys(pyspark::string));
            let sorted = if order.is_empty() { String::new() } else { pyspark::order_by(&python_order) };
            language.pick(
                format!("       {function}({measure}) OVER ({})", sql::window(&group, &order, None).join(" ")),
                format!("    F.{function}(\"{measure}\").over(Window{}{sorted})", pyspark::partition_by(&python_group)),
            )
        });
        let calls = calls.collect_vec().join(",\n");
        let text = language.pick(
            format!("SELECT *,\n{calls}\nFROM {}", names.table),
            format!("{}.select(\n    \"*\",\n{calls},\n)", names.table),
        );
        let program = Span::source("", &text, language);
        let moment = Moment::new(self.data.session(), program.clone());
        let query = moment.query()?;
        let shuffles = crate::explain::cost::model(&query.plan, &query.engine)?.shuffles();
        let why = match all_together {
            true => {
                "A window without a partition sends all rows to one task. Spark runs it first, and then the \
                     rows are together for any other window too."
            }
            false => {
                "Spark shuffles each time the partition changes from one window to the next. Calls with the same \
                      partition and order run as one window. Another order costs a sort, but no shuffle of its own."
            }
        };
        Ok(Some(Question {
            prompt: vec![Shown::words("How many shuffles does Spark plan for this?"), Shown::Code(program)],
            rows: None,
            expected: Expected::Values(vec![("shuffles".to_owned(), shuffles.to_string())]),
            why: vec![Shown::words(why)],
            moment,
            view: Some(View::Cost),
        }))
    }

    fn table(&self, results: &[(&str, &Column)]) -> Shown {
        let table = &self.data.table;
        let (mut fields, mut columns) = (table.fields.clone(), table.columns());
        fields.extend(results.iter().map(|(name, column)| Field::new(*name, column.ty.clone())));
        columns.extend(results.iter().map(|(_, column)| (*column).clone()));
        Shown::table("", Table::new(fields, &columns, table.height()))
    }
}

fn same(a: &Column, b: &Column) -> bool {
    a.values().eq(b.values())
}
