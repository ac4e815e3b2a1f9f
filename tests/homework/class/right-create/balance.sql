DROP TABLE IF EXISTS payments;
CREATE TABLE payments (account STRING, day DATE, amount INT);
INSERT INTO payments VALUES ('z', DATE '2020-01-01', 1);
INSERT INTO payments VALUES ('z', DATE '2020-01-02', 2);
SELECT * FROM payments;
SELECT account, day, sum(amount) OVER (PARTITION BY account ORDER BY day ROWS UNBOUNDED PRECEDING) FROM payments;
SELECT count(*) FROM payments;
