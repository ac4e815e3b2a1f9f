# Databricks notebook source
# MAGIC %md
# MAGIC # lead() and lag()
# MAGIC
# MAGIC - `lag(col, n, default)` looks back
# MAGIC - `lead(col, n, default)` looks ahead

# COMMAND ----------

# DBTITLE 1,Import libraries
from pyspark.sql import SparkSession
from pyspark.sql.functions import col, lag, lead, datediff, to_date
from pyspark.sql.window import Window

spark = SparkSession.builder.appName("LeadLag").getOrCreate()

# COMMAND ----------

# DBTITLE 1,Parcel scans
scans = [["P1", "depot", "03-05-2024"], ["P1", "hub", "04-05-2024"], ["P1", "door", "08-05-2024"],
         ["P2", "depot", "05-05-2024"], ["P2", "locker", "07-05-2024"], ["P3", "depot", "09-05-2024"]]
df = spark.createDataFrame(scans).toDF("parcel", "place", "scanned")
df = df.withColumn("scanned", to_date(col("scanned"), "dd-MM-yyyy"))
display(df)

# COMMAND ----------

win = Window.partitionBy("parcel").orderBy("scanned")
df1 = df.withColumn("came_from", lag("place", 1, "sender").over(win))
display(df1)

# COMMAND ----------

# DBTITLE 1,Days at each stop
df2 = df.withColumn("days_here", datediff(lead("scanned").over(win), col("scanned")))
df2.display()

# COMMAND ----------

df.createOrReplaceTempView("scans")

# COMMAND ----------

# MAGIC %sql
# MAGIC select distinct parcel,
# MAGIC        last_value(place) over (partition by parcel order by scanned
# MAGIC                                rows between unbounded preceding and unbounded following) as last_seen
# MAGIC from scans

# COMMAND ----------


