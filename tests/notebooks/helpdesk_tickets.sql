-- Databricks notebook source
-- MAGIC %md
-- MAGIC ### Helpdesk: time in each status
-- MAGIC Python makes the data and SQL does the rest.

-- COMMAND ----------

-- DBTITLE 1,Sample events
-- MAGIC %python
-- MAGIC from datetime import datetime
-- MAGIC
-- MAGIC events = [
-- MAGIC     (501, "open", datetime(2024, 9, 2, 8, 0)),
-- MAGIC     (501, "waiting", datetime(2024, 9, 2, 8, 40)),
-- MAGIC     (501, "closed", datetime(2024, 9, 2, 13, 10)),
-- MAGIC     (502, "open", datetime(2024, 9, 2, 9, 15)),
-- MAGIC     (502, "closed", datetime(2024, 9, 2, 9, 35)),
-- MAGIC     (503, "open", datetime(2024, 9, 3, 16, 5)),
-- MAGIC ]
-- MAGIC spark.createDataFrame(events, ["ticket", "status", "changed_at"]).createOrReplaceTempView("ticket_events")

-- COMMAND ----------

create or replace temp view spells as
select ticket, status, changed_at,
       timestampdiff(MINUTE, changed_at, lead(changed_at) over (partition by ticket order by changed_at)) as minutes
from ticket_events

-- COMMAND ----------

select * from spells order by ticket, changed_at

-- COMMAND ----------

-- DBTITLE 1,Current status
with latest as (
  select *, row_number() over (partition by ticket order by changed_at desc) as rn
  from ticket_events
)
select ticket, status from latest where rn = 1;

-- COMMAND ----------

-- MAGIC %python
-- MAGIC from pyspark.sql import Window
-- MAGIC from pyspark.sql.functions import col, rank
-- MAGIC
-- MAGIC slowest = Window.partitionBy("status").orderBy(col("minutes").desc_nulls_last())
-- MAGIC spells = spark.sql("select * from spells where status <> 'closed'")
-- MAGIC spells.withColumn("slowest", rank().over(slowest)).display()
