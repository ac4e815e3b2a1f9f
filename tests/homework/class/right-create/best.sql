CREATE OR REPLACE TEMP VIEW scores AS SELECT * FROM VALUES (1, 'x', 1) AS t(team_id, player, points);
CREATE TEMP VIEW result AS
SELECT name, player FROM scores JOIN teams ON id = team_id
WHERE points = (SELECT max(points) FROM scores s WHERE s.team_id = scores.team_id);
SELECT name, player FROM result WHERE name = 'red';
