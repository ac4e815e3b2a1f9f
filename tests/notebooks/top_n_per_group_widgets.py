# Databricks notebook source
# MAGIC %md
# MAGIC # Top N episodes per show
# MAGIC Change the widget at the top to see more rows.

# COMMAND ----------

# DBTITLE 1,Parameters
dbutils.widgets.text("top_n", "2", "Rows per show")
top_n = int(dbutils.widgets.get("top_n"))

# COMMAND ----------

from pyspark.sql import functions as F
from pyspark.sql.types import StructType, StringType, IntegerType
from pyspark.sql.window import Window

schema = StructType().add("podcast", StringType()).add("episode", IntegerType()).add("plays", IntegerType())
plays = spark.createDataFrame([
    ("Night Buses", 1, 900), ("Night Buses", 2, 1250), ("Night Buses", 3, 700), ("Night Buses", 4, 1100),
    ("Soil Talk", 1, 300), ("Soil Talk", 2, 420), ("Soil Talk", 3, 420),
], schema)
plays.count()

# COMMAND ----------

# DBTITLE 1,Top N
best_first = Window.partitionBy("podcast").orderBy(F.col("plays").desc(), F.col("episode").asc())
top = plays.withColumn("pos", F.row_number().over(best_first)).filter(F.col("pos") <= top_n)
print(f"Top {top_n} per podcast")
display(top)

# COMMAND ----------

# MAGIC %md
# MAGIC ---
# MAGIC #### Which episodes bring the first 80% of plays?

# COMMAND ----------

whole = Window.partitionBy("podcast")
display(
    plays.withColumn("cum_pct", F.round(100 * F.sum("plays").over(best_first) / F.sum("plays").over(whole), 1))
    .withColumn("band", F.when(F.col("cum_pct") <= 80, "core").otherwise("tail"))
    .orderBy("podcast", "cum_pct")
)

# COMMAND ----------

# top.write.mode("overwrite").saveAsTable("top_episodes")
