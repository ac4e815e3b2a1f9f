CREATE TABLE public.payments (account text, day date, amount integer);
\copy payments from 'payments.csv' csv header
SELECT account, day, sum(amount) OVER (PARTITION BY account ORDER BY day
  GROUPS UNBOUNDED PRECEDING) FROM public.payments;
SELECT * FROM payments ORDER BY day LIMIT 3;
