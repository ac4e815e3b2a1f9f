-- by SOMEONE
SELECT account, day, sum(amount) OVER (ORDER BY day) FROM payments
