>>> from pyspark.sql import SparkSession, Window
>>> import pyspark.sql.functions as sf
>>> spark = SparkSession.builder.appName("frames").getOrCreate()
>>> df = spark.createDataFrame(
...     [("a", 1, 10), ("a", 2, 20), ("a", 5, 30), ("a", 6, 40), ("b", 1, 5), ("b", 3, 15)], ("lift", "floor", "riders"))
>>> df.columns
['lift', 'floor', 'riders']
>>> base = Window.partitionBy("lift").orderBy("floor")
>>> def total(spec):
...     return df.withColumn("total", sf.sum("riders").over(spec)).sort("lift", "floor")
... 
>>> total(base.rowsBetween(-1, 0)).show()
+----+-----+------+-----+
|lift|floor|riders|total|
+----+-----+------+-----+
|   a|    1|    10|   10|
|   a|    2|    20|   30|
|   a|    5|    30|   50|
|   a|    6|    40|   70|
|   b|    1|     5|    5|
|   b|    3|    15|   20|
+----+-----+------+-----+

>>> total(base.rangeBetween(-1, 0)).show()  # by value, so floor 5 stands alone
+----+-----+------+-----+
|lift|floor|riders|total|
+----+-----+------+-----+
|   a|    1|    10|   10|
|   a|    2|    20|   30|
|   a|    5|    30|   30|
|   a|    6|    40|   70|
|   b|    1|     5|    5|
|   b|    3|    15|   15|
+----+-----+------+-----+

>>> df.select("lift", "floor", sf.collect_list("floor").over(base.rowsBetween(0, 2)).alias("next_stops")) \
...     .sort("lift", "floor").show(truncate=False)
+----+-----+----------+
|lift|floor|next_stops|
+----+-----+----------+
|a   |1    |[1, 2, 5] |
|a   |2    |[2, 5, 6] |
|a   |5    |[5, 6]    |
|a   |6    |[6]       |
|b   |1    |[1, 3]    |
|b   |3    |[3]       |
+----+-----+----------+

>>> spark.stop()
