-- Databricks notebook source
-- MAGIC %md
-- MAGIC ## From meter readings to usage
-- MAGIC A meter only counts up, so usage is the step from one reading to the next.

-- COMMAND ----------

-- DBTITLE 1,Build the sample in Python
-- MAGIC %python
-- MAGIC data = [("flat 1", "2024-01", 5010), ("flat 1", "2024-02", 5290), ("flat 1", "2024-03", 5500), ("flat 1", "2024-04", 5660),
-- MAGIC         ("flat 2", "2024-01", 880), ("flat 2", "2024-02", 1240), ("flat 2", "2024-03", 1630), ("flat 2", "2024-04", 1870)]
-- MAGIC
-- MAGIC spark.createDataFrame(data, ["meter", "period", "reading"]).createOrReplaceTempView("readings")

-- COMMAND ----------

create or replace temp view monthly_usage as
select meter, period, reading - lag(reading) over (partition by meter order by period) as kwh
from readings;

select * from monthly_usage order by meter, period;

-- COMMAND ----------

-- DBTITLE 1,Two-month average
select meter, period, kwh,
  avg(kwh) over (partition by meter order by period rows between 1 preceding and current row) as `2 month avg`
from monthly_usage
where kwh is not null

-- COMMAND ----------

-- MAGIC %python
-- MAGIC from pyspark.sql import Window
-- MAGIC from pyspark.sql.functions import col, row_number
-- MAGIC
-- MAGIC peak = Window.partitionBy("meter").orderBy(col("kwh").desc_nulls_last())
-- MAGIC display(spark.table("monthly_usage").withColumn("n", row_number().over(peak)).where("n = 1"))
