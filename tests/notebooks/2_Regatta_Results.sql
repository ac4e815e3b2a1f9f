-- Databricks notebook source
-- MAGIC %md
-- MAGIC # Regatta results
-- MAGIC Two races, four boats. The lowest time wins.

-- COMMAND ----------

-- DBTITLE 1,Create and load
DROP TABLE IF EXISTS results;

CREATE TABLE results (
  race INT,
  boat STRING,
  seconds INT COMMENT 'elapsed time'
);

-- COMMAND ----------

INSERT INTO results VALUES
  (1, 'Puffin', 1830), (1, 'Marlin', 1795), (1, 'Thistle', 1830), (1, 'Ember', 1902),
  (2, 'Puffin', 1710), (2, 'Marlin', 1768), (2, 'Thistle', 1744), (2, 'Ember', 1725);

-- COMMAND ----------

-- DBTITLE 1,Places
SELECT race, boat, seconds,
       RANK() OVER (PARTITION BY race ORDER BY seconds) AS place
FROM results
ORDER BY race, place, boat

-- COMMAND ----------

-- MAGIC %md
-- MAGIC ## How far behind?
-- MAGIC `MIN` over the whole race gives the winner's time.

-- COMMAND ----------

-- gap to the winner and to the boat just ahead
SELECT race, boat,
       seconds - MIN(seconds) OVER (PARTITION BY race) AS behind_winner,
       seconds - LAG(seconds) OVER (PARTITION BY race ORDER BY seconds, boat) AS behind_next
FROM results;

-- COMMAND ----------

-- DBTITLE 1,Overall standings
WITH points AS (
  SELECT boat, RANK() OVER (PARTITION BY race ORDER BY seconds) AS pts FROM results
)
SELECT boat, SUM(pts) AS total, DENSE_RANK() OVER (ORDER BY SUM(pts)) AS standing
FROM points
GROUP BY boat
ORDER BY standing, boat

-- COMMAND ----------


