-- dialect: spark
CREATE TABLE stock USING csv OPTIONS (path 'stock.csv', header true);
SELECT item, sold / (SELECT sum(sold) FROM stock) FROM stock
