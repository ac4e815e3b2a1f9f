-- dialect: mysql
CREATE DATABASE homework;
USE homework;
CREATE TABLE payments (account VARCHAR(10), day DATE, amount INT, PRIMARY KEY (account, day));
INSERT INTO payments VALUES ('z', '2020-01-01', 1), ('z', '2020-01-02', 1);
SELECT account, day, SUM(amount) OVER w FROM payments WINDOW w AS (PARTITION BY account ORDER BY day);
