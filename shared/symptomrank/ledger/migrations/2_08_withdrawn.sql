-- Hashes of judged texts that were edited out of the corpus, or removed. Their judgments still count, and the texts are not shown.
CREATE TABLE withdrawn (text INTEGER PRIMARY KEY);
