SELECT (SELECT name FROM teams WHERE id = team_id), player FROM scores s
WHERE NOT EXISTS (SELECT 1 FROM scores o WHERE o.team_id = s.team_id AND o.points > s.points)
