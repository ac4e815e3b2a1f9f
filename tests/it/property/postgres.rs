//! GROUPS and EXCLUDE, which only PostgreSQL has.

use super::*;

#[test]
fn groups_and_exclude_follow_their_definitions() {
    let mut runner = TestRunner::deterministic();
    let table = vec(row(4), 24).new_tree(&mut runner).unwrap().current();
    let literal = |cell: &Cell| match cell {
        Cell::Int(number) => number.to_string(),
        Cell::Double(number) => number.to_string(),
        _ => "NULL".to_owned(),
    };
    let values =
        |(id, row): (usize, &Row)| format!("({id}, {})", [FEW, MANY, TAME].map(|at| literal(&row[at])).join(", "));
    let rows = table.iter().enumerate().map(values).join(", ");
    let mut session = Session::in_dialect("postgres");
    session
        .run(&format!("CREATE TABLE t (id INT, few INT, many INT, tame FLOAT8); INSERT INTO t VALUES {rows}"))
        .unwrap();

    let aggregates = ["sum", "count", "avg", "min", "max", "var_pop", "stddev"].map(Function::Aggregate);
    let picks = [Function::Edge("first_value"), Function::Edge("last_value"), Function::Nth(2)];
    let mut functions = aggregates.into_iter().chain(picks).chain([Function::Aggregate("sum")]).cycle();
    // PostgreSQL refuses a frame whose start is of a later kind than its end.
    let runs_forwards = |frame: &Frame| {
        !matches!(
            (frame.start, frame.end),
            (Bound::Offset(0..), Bound::CurrentRow) | (Bound::CurrentRow, Bound::Offset(..0))
        )
    };
    let exclusions = [None, Some("CURRENT ROW"), Some("GROUP"), Some("TIES")];
    let shapes =
        itertools::iproduct!(frames(&[-2, -1, 1]).into_iter().filter(runs_forwards), [false, true], exclusions);
    let window = |(number, (frame, groups, exclude)): (usize, (Frame, bool, _))| {
        let key = Key { column: MANY, descending: number % 3 == 0, nulls_first: Some(number % 5 < 2) };
        plain(functions.next().unwrap(), TAME, key, Frame { groups, exclude, ..frame })
    };
    let windows = shapes.filter(|(frame, groups, _)| frame.range || !groups).enumerate().map(window).collect_vec();
    windows.par_chunks(20).for_each(|windows| check(session.clone(), &table, windows));
}
