//! The tables that an answer runs on: the example, small changes to it, and random ones with many ties.

use fastrand::Rng;
use foldhash::HashMap;
use itertools::Itertools;

use super::rules::{Rows, Rules, key};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Value;

/// Fixed, so that an answer gets the same verdict for everybody, each time.
pub(super) const SEED: u64 = 2026;
const CHANGED_EXAMPLES: usize = 15;
const RANDOM_CASES: usize = 64;
const MOST_ROWS: usize = 16;

/// The rows of each of a task's tables.
pub(crate) type Case = Vec<Rows>;

pub(crate) fn is_allowed(rules: &[Rules], case: &Case) -> bool {
    rules.iter().zip(case).all(|(rules, rows)| !rows.is_empty() && rules.broken_by(rows, case).is_none())
}

/// The first is the example.
pub(crate) fn cases(rules: &[Rules], seed: u64) -> Result<Vec<Case>> {
    let example: Case = rules.iter().map(|rules| rules.example.rows().collect()).collect();
    for (rules, rows) in rules.iter().zip(&example) {
        let refused = rules.admitted(rows.clone())?.len() < rows.len();
        if let Some(setting) = rules.broken_by(rows, &example).or(refused.then_some("where")) {
            return Err(Diagnostic::new(format!("the example `{}` breaks its `{setting}` setting", rules.name))
                .help("mend the rows, or the setting"));
        }
    }
    let (mut random, mut cases) = (Rng::with_seed(seed), vec![example]);
    let wanted = 1 + CHANGED_EXAMPLES + RANDOM_CASES;
    for attempt in 0..wanted * 8 {
        let mut case = Case::new();
        for (own, example) in rules.iter().zip(&cases[0]) {
            let rows = match attempt < CHANGED_EXAMPLES {
                true => changed(own, example.clone(), &mut random),
                false => drawn(own, example, &case, &mut random)?,
            };
            case.push(own.admitted(rows)?);
        }
        cases.extend(is_allowed(rules, &case).then_some(case));
        if cases.len() == wanted {
            break;
        }
    }
    Ok(cases)
}

/// The example, shuffled, with a cell copied from another row or made NULL here and there.
fn changed(rules: &Rules, mut rows: Rows, random: &mut Rng) -> Rows {
    rows.push(rows[random.usize(..rows.len())].clone());
    for _ in 0..random.usize(1..=4) {
        let (from, to, column) =
            (random.usize(..rows.len()), random.usize(..rows.len()), random.usize(..rows[0].len()));
        let blank = rules.nullable.contains(&column) && random.bool();
        rows[to][column] = if blank { Value::Null } else { rows[from][column].clone() };
    }
    random.shuffle(&mut rows);
    without_repeats(rules, rows)
}

fn drawn(rules: &Rules, example: &Rows, earlier: &[Rows], random: &mut Rng) -> Result<Rows> {
    let height = random.usize(1..=MOST_ROWS).max(random.usize(1..=MOST_ROWS));
    let pool = |column: usize| {
        let identifier = rules.unique.iter().any(|key| *key == [column]);
        let groups_rows = example.iter().map(|row| &row[column]).unique().count() * 2 <= example.len();
        let sizes = match rules.unique.iter().any(|key| key.last() == Some(&column)) {
            _ if identifier => [height; 5],
            true => [height / 2 + 1, height / 2 + 1, height, height, height + 2],
            false if groups_rows => [1, 2, 2, 3, 4],
            false => [2, 3, 4, height, height * 2],
        };
        let size = sizes[random.usize(..sizes.len())];
        let pool = match rules.references.iter().find(|reference| reference.column == column) {
            Some(to) => random.choose_multiple(earlier[to.target.0].iter().map(|row| row[to.target.1].clone()), size),
            None => rules.domains[column].pool(size, identifier, random),
        };
        let nulls = if rules.nullable.contains(&column) { [0.0, 0.2, 0.2, 0.5][random.usize(..4)] } else { 0.0 };
        (pool, nulls)
    };
    let pools: Vec<(Vec<Value>, f64)> = (0..rules.domains.len()).map(pool).collect();
    let mut cell = |(pool, nulls): &(Vec<Value>, f64)| {
        random.choice(pool).filter(|_| random.f64() >= *nulls).cloned().unwrap_or_default()
    };
    let candidates = (0..height * 4).map(|_| pools.iter().map(&mut cell).collect()).collect();
    let mut rows = without_repeats(rules, rules.admitted(candidates)?);
    rows.truncate(height);
    if let Some((column, within)) = &rules.gapless {
        let (domain, mut next) = (&rules.domains[*column], HashMap::default());
        for row in &mut rows {
            let value = next.entry(key(row, within)).or_insert_with(|| domain.first());
            row[*column] = std::mem::replace(value, domain.after(value));
        }
        rows.retain(|row| !row[*column].is_null());
        random.shuffle(&mut rows);
    }
    Ok(rows)
}

fn without_repeats(rules: &Rules, rows: Rows) -> Rows {
    rules.unique.iter().fold(rows, |rows, columns| rows.into_iter().unique_by(|row| key(row, columns)).collect())
}
