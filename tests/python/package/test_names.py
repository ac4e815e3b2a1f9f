"""Which DataFrames a cell takes from the notebook."""

import pytest
from framewalk._names import named

FRAMES = ["orders", "Sales", "df"]
CASES = [
    ("select * from orders", "orders"),
    ("SELECT * FROM ORDERS o JOIN sales s USING (id)", "orders Sales"),
    ('select * from (select 1) x, `orders`, public."Sales"', "orders Sales"),
    ("select * from (orders cross join x) join y on x.a = y.a, df", "orders df"),
    ("select * from x where a in (select a from /* the */ df)", "df"),
    ("select * from identifier('df')", "df"),
    ("select orders, count(df) as sales from x order by a, orders", ""),
    ("select 'from df' from x -- join orders", ""),
    ("select 'it\\'s' from df where a = 'b'", "df"),
    ("# it's MySQL\nselect * from df where a = 'b'", "df"),
    ("with orders as (select 1) select * from orders", ""),
    ("with orders as (select * from orders) select * from orders", "orders"),
    ("with df as (select 1) select * from df; select * from df", "df"),
    ("with df as (select 1) select * from df\nselect * from df", "df"),
    ("select * from (with df as (select 1) select * from df) x, df", "df"),
    ("sum(orders) over (order by a, df)", ""),
    ("orders.select('df', F.col('Sales')).show()  # df", "orders"),
    ("sales.show()", ""),
    ("%pip install x\ndf.show()", "df"),
    ("df = spark.range(3)\ndf.show()", ""),
    ("df = df.limit(3)", "df"),
    ("if False:\n    df = 1\ndf.show()", "df"),
    ("def top(df):\n    return df.join(orders)\ntop(x)", "orders"),
    ("spark.sql('select df from orders').join(spark.table('sales'))", "orders Sales"),
    ("name = 'orders'\nspark.sql(f'select * from {name}')", "orders"),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_named(text: str, expected: str) -> None:
    assert named(text, None, FRAMES) == expected.split()


def test_on_names_a_table() -> None:
    assert named("rank() over (order by a)", "sales", FRAMES) == ["Sales"]


def test_an_exact_match_wins() -> None:
    assert named("select * from DF", None, ["df", "DF"]) == ["DF"]
