SELECT account, day, total FROM (
  SELECT account, day, rank() OVER (ORDER BY day) AS unused,
         (SELECT sum(amount) FROM payments b WHERE b.account = a.account AND b.day <= a.day) AS total
  FROM payments a)
