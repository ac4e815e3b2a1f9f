# Databricks notebook source
# MAGIC %md
# MAGIC ## Stock ledger
# MAGIC Receipts add to the balance and issues take from it.

# COMMAND ----------

# DBTITLE 1,Ledger table
# MAGIC %sql
# MAGIC CREATE OR REPLACE TABLE stock_moves (move_id INT, sku STRING, kind STRING, qty INT) USING DELTA;
# MAGIC
# MAGIC INSERT INTO stock_moves VALUES
# MAGIC (1, 'bolt', 'IN', 100), (2, 'hinge', 'IN', 40), (3, 'bolt', 'OUT', 35), (4, 'bolt', 'OUT', 50),
# MAGIC (5, 'hinge', 'OUT', 28), (6, 'bolt', 'IN', 60), (7, 'hinge', 'OUT', 4);

# COMMAND ----------

# DBTITLE 1,Running balance
import pyspark.sql.functions as F
from pyspark.sql import Window

moves = spark.table("stock_moves")
signed = F.when(F.col("kind") == "IN", F.col("qty")).otherwise(-F.col("qty"))
ledger = moves.withColumn("balance", F.sum(signed).over(Window.partitionBy("sku").orderBy("move_id")))
ledger.createOrReplaceTempView("ledger")
ledger.display()

# COMMAND ----------

# DBTITLE 1,When did we drop under 20?
# MAGIC %sql
# MAGIC SELECT sku, move_id, before, balance
# MAGIC FROM (SELECT *, LAG(balance) OVER (PARTITION BY sku ORDER BY move_id) AS before FROM ledger) l
# MAGIC WHERE balance < 20 AND before >= 20

# COMMAND ----------

# MAGIC %python
# MAGIC # lowest level reached so far
# MAGIC spark.sql("""
# MAGIC   SELECT sku, move_id, MIN(balance) OVER (PARTITION BY sku ORDER BY move_id) AS low_point
# MAGIC   FROM ledger
# MAGIC """).show()
