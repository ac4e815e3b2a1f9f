from datetime import date, datetime
from decimal import Decimal
from pyspark.sql import Row, SparkSession, Window, functions as F
from pyspark.sql.types import *

spark = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC").getOrCreate()
schema = StructType([
    StructField("id", IntegerType(), False),
    StructField("name", StringType()),
    StructField("price", DecimalType(6, 2)),
    StructField("day", DateType()),
    StructField("tags", ArrayType(StringType())),
])
df = spark.createDataFrame(
    [(1, "a name that is far too long to show", Decimal("1.5"), date(2026, 1, 2), ["x", None]), (2, None, None, None, [])],
    schema,
)
print(df, df.columns, df.dtypes, df.schema, df.schema["id"], df.schema.simpleString(), df.schema.fieldNames(), sep="\n")
df.printSchema()
df.select(
    F.struct("id", "tags").alias("s"), F.rank().over(Window.orderBy("id")).alias("r"), F.lit(1.0), F.col("id").cast("long")
).printSchema()
df.fillna("?").groupBy("name").count().printSchema()
print(df.collect(), df.first(), df.head(1), df.take(0), df.tail(1), df.count(), df.isEmpty(), df.limit(0).first(), sep="\n")
row = df.first()
print(row.id, row["price"], row[-1], row.asDict(), tuple(row), len(row), "id" in row, Row(a=1), Row("a", "b"), Row("a")(1))
print(df.select("id").rdd.flatMap(lambda r: r).collect(), F.col("id"), type(df), df.stat.corr("id", "id"))
print([f.name for f in df.schema.fields if isinstance(f.dataType, (StringType, DateType))], schema == df.schema)
print(spark.createDataFrame([(datetime(2026, 1, 2, 3, 4, 5), Decimal("1.5"), 0.1)]).collect())
df.show()
df.show(1, truncate=False)
df.show(truncate=5)
df.select("id", "day").show(vertical=True)
