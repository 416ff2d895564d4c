-- Counts the words in a stream of text. Run it with:
--     weir shell --embedded -f docs/examples/word_count.sql

CREATE STREAM lines (line STRING)
  WITH (KAFKA_TOPIC='lines', VALUE_FORMAT='JSON', PARTITIONS=4);

-- One row for each word of each line.
CREATE STREAM words AS
  SELECT EXPLODE(SPLIT(LCASE(line), ' ')) AS word
  FROM lines;

-- A table that follows the stream for as long as the server runs.
CREATE TABLE word_counts AS
  SELECT word, COUNT(*) AS total
  FROM words
  GROUP BY word;

INSERT INTO lines (line) VALUES ('The river runs to the weir');
INSERT INTO lines (line) VALUES ('The weir slows the river');
INSERT INTO lines (line) VALUES ('Water runs over the weir');

-- Waits until both queries have processed those lines.
FLUSH;

SELECT word, total FROM word_counts WHERE total > 1;
