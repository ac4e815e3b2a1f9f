-- dialect: mysql
SELECT item, sold / SUM(sold) OVER () AS share FROM stock;
