-- dialect: mysql
LOAD DATA LOCAL INFILE 'scores.csv' INTO TABLE scores FIELDS TERMINATED BY ',';
SELECT t.name, r.player
FROM (SELECT *, DENSE_RANK() OVER (PARTITION BY team_id ORDER BY points DESC) AS n FROM scores) r
JOIN teams t ON t.id = r.team_id WHERE n = 1;
