-- Databricks notebook source
-- MAGIC %md
-- MAGIC # Analytic functions
-- MAGIC Weekly admissions at a two-screen cinema.

-- COMMAND ----------

-- DBTITLE 1,Create table
DROP TABLE IF EXISTS admissions;
CREATE TABLE admissions (screen INT, week INT, film STRING, tickets INT);

-- COMMAND ----------

INSERT INTO admissions VALUES
  (1, 1, 'The Salt Ladder', 410),
  (1, 2, 'The Salt Ladder', 325),
  (1, 3, 'Paper Tugboat', 480),
  (2, 1, 'Nine Wet Tuesdays', 150),
  (2, 2, 'Nine Wet Tuesdays', 190),
  (2, 3, 'The Salt Ladder', 190);

-- COMMAND ----------

SELECT * FROM admissions

-- COMMAND ----------

-- DBTITLE 1,Rank all weeks
SELECT film, week, tickets,
       RANK() OVER (ORDER BY tickets DESC) AS rnk,
       DENSE_RANK() OVER (ORDER BY tickets DESC) AS dense_rnk
FROM admissions

-- COMMAND ----------

-- MAGIC %md
-- MAGIC ## Compared with opening week
-- MAGIC `FIRST_VALUE` reads the first row of the frame; here that's the film's opening.

-- COMMAND ----------

SELECT film, week,
       ROUND(100.0 * tickets / FIRST_VALUE(tickets) OVER (PARTITION BY film ORDER BY week), 1) AS `pct of opening`
FROM admissions
ORDER BY film, week;

-- COMMAND ----------

-- DBTITLE 1,Window over an aggregate
-- GROUP BY runs first, then the window
SELECT week, SUM(tickets) AS weekly, SUM(SUM(tickets)) OVER (ORDER BY week) AS cumulative
FROM admissions
GROUP BY week
ORDER BY week

-- COMMAND ----------


