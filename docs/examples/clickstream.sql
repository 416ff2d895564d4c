-- Counts clicks for each country and minute. Run it with:
--     weir shell --embedded -f docs/examples/clickstream.sql

CREATE TABLE users (user_id STRING PRIMARY KEY, country STRING)
  WITH (KAFKA_TOPIC='users', VALUE_FORMAT='JSON', PARTITIONS=4);

CREATE STREAM clicks (user_id STRING KEY, page STRING, load_ms INT)
  WITH (KAFKA_TOPIC='clicks', VALUE_FORMAT='JSON', PARTITIONS=4);

-- Each click looks up its user's country.
CREATE STREAM located_clicks AS
  SELECT c.user_id AS user_id, u.country AS country, c.page AS page, c.load_ms AS load_ms
  FROM clicks c
  JOIN users u ON c.user_id = u.user_id;

-- Windows go by each click's own timestamp, not by when it arrives.
CREATE TABLE clicks_per_minute AS
  SELECT country, COUNT(*) AS clicks, AVG(load_ms) AS mean_load_ms
  FROM located_clicks
  WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 5 MINUTES)
  GROUP BY country;

-- ROWTIME is in milliseconds; 1735689600000 is the start of 2025.
INSERT INTO users (ROWTIME, user_id, country) VALUES (1735689600000, 'u1', 'NZ');
INSERT INTO users (ROWTIME, user_id, country) VALUES (1735689600000, 'u2', 'NZ');
INSERT INTO users (ROWTIME, user_id, country) VALUES (1735689600000, 'u3', 'PE');
FLUSH;

INSERT INTO clicks (ROWTIME, user_id, page, load_ms) VALUES (1735689605000, 'u1', '/', 120);
INSERT INTO clicks (ROWTIME, user_id, page, load_ms) VALUES (1735689620000, 'u2', '/shop', 80);
INSERT INTO clicks (ROWTIME, user_id, page, load_ms) VALUES (1735689640000, 'u3', '/', 300);
INSERT INTO clicks (ROWTIME, user_id, page, load_ms) VALUES (1735689670000, 'u1', '/cart', 90);
INSERT INTO clicks (ROWTIME, user_id, page, load_ms) VALUES (1735689680000, 'u3', '/shop', 210);
INSERT INTO clicks (ROWTIME, user_id, page, load_ms) VALUES (1735689690000, 'u3', '/cart', 250);
FLUSH;

SELECT country, WINDOWSTART, clicks, mean_load_ms FROM clicks_per_minute;
