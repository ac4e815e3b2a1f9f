SELECT name, player FROM scores JOIN teams ON id = team_id
QUALIFY row_number() OVER (PARTITION BY team_id ORDER BY points DESC, player) = 1
