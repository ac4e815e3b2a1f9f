//! One key changes one thing in the user's own text.

use framewalk::internal::Knob::{self, *};
use framewalk::internal::Session;

const KNOBS: [Knob; 9] = [Unit, StartEarlier, StartLater, EndEarlier, EndLater, Direction, Nulls, Partition, Function];

fn turn(text: &str, knob: Knob) -> Result<String, String> {
    Session::default().turn(text, 0, knob)
}

/// After the turn, `program` has `new` in place of its first `old`, and still runs.
#[track_caller]
fn changes(program: &str, knob: Knob, old: &str, new: &str) {
    let turned = turn(program, knob).unwrap();
    assert!(program.contains(old));
    assert_eq!(turned, program.replacen(old, new, 1));
    Session::default().run(&turned).unwrap();
}

#[test]
fn sql_keeps_its_letter_case() {
    let plain = "sum(amount) over (partition by region order by sale_date)";
    changes(plain, Unit, "date)", "date rows between unbounded preceding and current row)");
    changes(plain, StartLater, "date)", "date rows between 3 preceding and current row)");
    changes(plain, Direction, "date", "date desc");
    changes(plain, Nulls, "date", "date nulls last");
    changes(plain, Partition, "partition by region ", "");
    changes(plain, Function, "sum", "avg");
    changes("SUM(amount) OVER ()", Partition, "()", "(PARTITION BY rep)");
    changes("SUM(amount) OVER (ORDER BY (amount + 1) DESC NULLS FIRST, rep)", Nulls, " NULLS FIRST", "");
    changes("SUM(amount) OVER (ORDER BY amount ROWS 2 PRECEDING)", StartLater, "2", "1");
    changes(
        "LAST_VALUE(amount) OVER (ORDER BY rep ROWS 2 PRECEDING)",
        Function,
        "LAST_VALUE(amount) OVER (ORDER BY rep ROWS 2 PRECEDING",
        "LAG(amount) OVER (ORDER BY rep",
    );
}

#[test]
fn sql_keeps_its_lines_and_comments() {
    let query =
        "SELECT sum(amount) OVER (\n  PARTITION BY rep -- each, alone\n  ORDER BY amount -- least first\n) FROM sales";
    changes(query, Unit, "amount --", "amount\n  ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW --");
    changes(query, Partition, "PARTITION BY rep -- each, alone\n  ", "");
}

#[test]
fn a_bound_steps_through_its_offsets() {
    let mut text =
        "sum(amount) over (order by amount rows between unbounded preceding and unbounded following)".to_owned();
    for start in
        ["3 preceding", "2 preceding", "1 preceding", "current row", "1 following", "2 following", "3 following"]
    {
        text = turn(&text, StartLater).unwrap();
        assert!(text.contains(&format!("between {start} and")), "{text}");
    }
    assert!(turn(&text, StartLater).is_err());
}

#[test]
fn range_steps_in_the_unit_of_its_key() {
    changes(
        "SELECT count(*) OVER (ORDER BY ts RANGE INTERVAL 2 MINUTES PRECEDING) FROM clicks",
        StartEarlier,
        "2",
        "3",
    );
    changes("SELECT count(*) OVER (ORDER BY ts ROWS 1 PRECEDING) FROM clicks", Unit, "ROWS 1", "RANGE INTERVAL 1 HOUR");
    let dates = "prices.select(F.avg('price').over(Window.orderBy('day').rowsBetween(-2, 0))).show()";
    changes(dates, Unit, "'day').rows", "F.unix_date('day')).range");
}

#[test]
fn a_named_window_changes_in_place_unless_it_is_shared() {
    changes("SELECT sum(amount) OVER w FROM sales WINDOW w AS (ORDER BY rep)", Direction, "rep)", "rep DESC)");
    let shared = "SELECT sum(amount) OVER w, rank() OVER w FROM sales WINDOW w AS (ORDER BY rep)";
    changes(shared, Unit, "OVER w", "OVER (ORDER BY rep ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)");
}

#[test]
fn pyspark_keeps_its_style() {
    let program = "w = (\n    Window.partitionBy('rep')\n          .orderBy(F.desc('amount'), 'rep')\n)\nsales.select(F.sum('amount').over(w)).show()";
    changes(program, Direction, "F.desc('amount')", "'amount'");
    changes(program, Nulls, "F.desc(", "F.desc_nulls_first(");
    changes(
        program,
        Unit,
        "'rep')\n)",
        "'rep')\n          .rowsBetween(Window.unboundedPreceding, Window.currentRow)\n)",
    );
    changes(program, Partition, ".partitionBy('rep')\n          ", "");
    changes(program, Function, "F.sum", "F.avg");
    changes(
        "F.sum('amount').over(Window.orderBy(F.col('amount') + 1))",
        Direction,
        "F.col('amount') + 1",
        "(F.col('amount') + 1).desc()",
    );
    changes("F.sum('amount').over(Window.partitionBy('rep'))", Partition, "('rep')", "()");
}

#[test]
fn a_shared_variable_is_left_alone() {
    let program = "w = Window.orderBy('amount').rowsBetween(-1, 0)\nsales.select(F.last('amount').over(w), F.min('amount').over(w)).show()";
    changes(program, StartEarlier, "over(w)", "over(w.rowsBetween(-2, 0))");
    changes(program, Direction, "over(w)", "over(w.orderBy(F.desc('amount')))");
    changes(program, Function, "F.last('amount').over(w)", "F.lag('amount').over(Window.orderBy('amount'))");
}

#[test]
fn a_window_from_a_function_is_written_out() {
    let program = "def by(*keys):\n    return Window.partitionBy(*keys).orderBy('amount')\nsales.select(F.sum('amount').over(by('rep'))).show()";
    changes(program, Partition, "by('rep')", "Window.orderBy('amount')");
}

#[test]
fn a_function_that_is_not_imported_gets_an_import() {
    let program = "from pyspark.sql import Window as W\nfrom pyspark.sql.functions import rank\nsales.select(rank().over(W.orderBy('amount'))).show()";
    let turned = turn(program, Direction).unwrap();
    assert!(
        turned.contains("from pyspark.sql import functions as F\n") && turned.contains("W.orderBy(F.desc('amount'))"),
        "{turned}"
    );
}

#[test]
fn sql_inside_python_is_changed_as_sql() {
    changes("spark.sql('select rank() over (order by amount) from sales').show()", Direction, "amount", "amount desc");
    changes("sales.select(F.expr('rank() over (order by amount)')).show()", Function, "rank", "dense_rank");
    let built = "key = 'amount'\nspark.sql(f'select rank() over (order by {key}) from sales').show()";
    assert!(turn(built, Direction).unwrap_err().contains("put together elsewhere"));
}

#[test]
fn a_knob_that_cannot_turn_says_why() {
    for (text, knob, reason) in [
        ("rank() over (order by amount)", Unit, "rank takes no frame"),
        ("sum(amount) over ()", Direction, "no order"),
        ("sum(amount) over (order by amount)", StartEarlier, "already starts"),
        ("sum(amount) over (order by rep rows 1 preceding)", Unit, "cannot measure a distance along rep"),
        ("sum(amount) over (order by amount rows current row)", StartLater, "cannot start after it ends"),
    ] {
        let error = turn(text, knob).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn any_series_of_turns_leaves_a_program_that_runs() {
    let programs = [
        "sum(amount) over (partition by region order by sale_date)",
        "count(*) over ()",
        "SELECT avg(price) OVER w, rank() OVER w FROM prices WINDOW w AS (PARTITION BY item ORDER BY day)",
        "SELECT max(page) OVER (ORDER BY ts DESC RANGE INTERVAL 30 MINUTES PRECEDING) FROM clicks",
        "SELECT rep, rank() OVER (ORDER BY sum(amount)) FROM sales GROUP BY rep, region",
        "SELECT sum(o.total) OVER (ORDER BY o.total) FROM orders o JOIN customers c ON o.customer_id = c.customer_id",
        "F.avg('amount').over(Window.orderBy(F.col('amount').desc()).partitionBy('rep'))",
        "base = Window.partitionBy('item')\nw = base.orderBy(['day'])\nprices.select(F.sum(prices.price).over(w), F.min('price').over(base)).show()",
        "keys = ['rep', F.desc('amount')]\nw = Window \\\n  .orderBy(*keys) \\\n  .rowsBetween(-1, 1)\nsales.select(F.sum('amount').over(w)).show()",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for program in programs {
        let (mut text, mut turns, mut refusal) = (program.to_owned(), 0, String::new());
        for _ in 0..120 {
            let knob = KNOBS[random.usize(..KNOBS.len())];
            let Ok(turned) = turn(&text, knob).map_err(|error| refusal = error) else { continue };
            assert_ne!(turned, text, "{knob:?}");
            Session::default().run(&turned).unwrap_or_else(|error| panic!("{knob:?} on\n{text}\n{error}"));
            (text, turns) = (turned, turns + 1);
        }
        assert!(turns > 20, "{program}\nis stuck at\n{text}\n{refusal}");
    }
}
