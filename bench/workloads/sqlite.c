// A shop's database in memory: loading, indexing, reports, text functions and updates.
#include "measure.h"
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name, *sql;
} steps[] = {
    {"load",
     "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, region INT);"
     "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT, day TEXT, amount REAL, note TEXT);"
     "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
     " INSERT INTO customer SELECT i, printf('name %x', i * 2654435761 % 1000003), i % 37 FROM n;"
     "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)"
     " INSERT INTO sale SELECT i, 1 + i * 7919 % 5000, date(2459000 + i * 31 % 900),"
     " i * 104729 % 99991 / 100.0, json_object('item', i % 211, 'code', hex(i * 17)) FROM n;"
     "SELECT count(*), sum(amount) FROM sale;"},
    {"index", "CREATE INDEX by_customer ON sale(customer, day);"
              "CREATE INDEX by_amount ON sale(amount);"
              "CREATE INDEX by_name ON customer(name COLLATE NOCASE);"
              "PRAGMA integrity_check;"},
    {"reports",
     "SELECT region, substr(day, 1, 7), count(*), sum(amount), max(name)"
     " FROM sale JOIN customer ON customer.id = customer GROUP BY 1, 2 ORDER BY 1, 2;"
     "SELECT id, rank() OVER w, avg(amount) OVER (w ROWS 3 PRECEDING) FROM sale WHERE id % 3 = 0"
     " WINDOW w AS (PARTITION BY customer % 100 ORDER BY day, id);"},
    {"text", "SELECT note ->> 'item', count(DISTINCT note ->> 'code') FROM sale GROUP BY 1;"
             "SELECT upper(replace(note, 'e', '__')), strftime('%j %W', day) FROM sale"
             " WHERE note LIKE '%33%35%' OR day GLOB '*-0[1-3]-1?';"},
    {"update", "BEGIN; UPDATE sale SET amount = amount * 1.07, note = note || id WHERE id % 4 = 1;"
               "DELETE FROM sale WHERE customer IN (SELECT id FROM customer WHERE region < 9);"
               "COMMIT; VACUUM; PRAGMA integrity_check;"
               "SELECT count(*), sum(amount), sum(length(note)) FROM sale;"},
};

static int add_row(void *checksum, int columns, char **values, char **names) {
  uint64_t *hash = checksum;
  for (int i = 0; i < columns; i++)
    *hash = values[i] ? measure_hash(*hash, values[i], strlen(values[i]) + 1) : *hash + 1;
  return 0;
}

int main(void) {
  sqlite3 *db;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK)
    return EXIT_FAILURE;
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
    uint64_t checksum = 1;
    double start = measure_now();
    if (sqlite3_exec(db, steps[i].sql, add_row, &checksum, NULL) != SQLITE_OK) {
      fprintf(stderr, "%s: %s\n", steps[i].name, sqlite3_errmsg(db));
      return EXIT_FAILURE;
    }
    measure_print(steps[i].name, measure_now() - start, checksum);
  }
  return sqlite3_close(db);
}
