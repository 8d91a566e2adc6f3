#include "store/index.h"

#include <unistd.h>

#include "base/memory.h"

#define INDEX_FILE "index.sqlite"

enum { INDEX_VERSION = 1, BUSY_MS = 2000, SERVICE_PARAMETER = 6 };

enum file_column { COLUMN_ID, COLUMN_START, COLUMN_END, COLUMN_SIZE, COLUMN_LEVEL };

static const char schema[] =
    "CREATE TABLE slices (id INTEGER PRIMARY KEY, start_us INTEGER, end_us INTEGER,"
    " size_bytes INTEGER, level INTEGER, service TEXT);"
    "CREATE INDEX slices_by_level ON slices (level, end_us);"
    "CREATE TABLE sources (slice INTEGER, source INTEGER, level INTEGER,"
    " PRIMARY KEY (slice, source)) WITHOUT ROWID;"
    "CREATE INDEX sources_by_source ON sources (source);"
    "CREATE TABLE totals (slice INTEGER, labels TEXT, record BLOB);"
    "CREATE INDEX totals_by_slice ON totals (slice);"
    "PRAGMA user_version = 1;";

static bool note(struct store_index *index, int code)
{
    if (!index->failure && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
        index->failure = code;
    return !index->failure;
}

static void run(struct store_index *index, const char *sql)
{
    if (!index->failure)
        note(index, sqlite3_exec(index->database, sql, NULL, NULL, NULL));
}

sqlite3_stmt *store_index_query(struct store_index *index, const char *sql, const int64_t *numbers,
                                size_t number_count)
{
    sqlite3_stmt *statement = NULL;
    if (!index->failure)
        note(index, sqlite3_prepare_v2(index->database, sql, -1, &statement, NULL));
    for (size_t i = 0; statement && i < number_count; i++)
        sqlite3_bind_int64(statement, (int)i + 1, numbers[i]);
    return statement;
}

bool store_index_next(struct store_index *index, sqlite3_stmt *statement)
{
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    if (note(index, code) && code == SQLITE_ROW)
        return true;
    sqlite3_finalize(statement);
    return false;
}

int64_t store_index_number(struct store_index *index, const char *sql, int64_t number)
{
    sqlite3_stmt *statement = store_index_query(index, sql, &number, 1);
    int64_t answer = 0;
    while (store_index_next(index, statement))
        answer = sqlite3_column_int64(statement, 0);
    return answer;
}

void store_index_files(struct store_index *index, sqlite3_stmt *statement,
                       struct store_files *files)
{
    while (store_index_next(index, statement)) {
        struct store_file file = {.id = sqlite3_column_int64(statement, COLUMN_ID),
                                  .start_us = sqlite3_column_int64(statement, COLUMN_START),
                                  .end_us = sqlite3_column_int64(statement, COLUMN_END),
                                  .size_bytes = sqlite3_column_int64(statement, COLUMN_SIZE),
                                  .level = (unsigned)sqlite3_column_int(statement, COLUMN_LEVEL)};
        if (note(index, file.level < STORE_LEVELS ? SQLITE_OK : SQLITE_CORRUPT))
            array_push(&files->list, file);
    }
}

bool store_index_covers(struct store_index *index, int64_t id)
{
    return store_index_number(index, "SELECT 1 FROM sources WHERE source = ?1", id);
}

void store_index_add(struct store_index *index, const struct store_head *head)
{
    const struct store_file *file = &head->file;
    run(index, "SAVEPOINT adding");
    const int64_t row[] = {file->id, file->start_us, file->end_us, file->size_bytes, file->level};
    sqlite3_stmt *statement = store_index_query(
        index, "INSERT INTO slices VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row, LENGTH_OF(row));
    sqlite3_bind_text(statement, SERVICE_PARAMETER, head->service, -1, NULL);
    store_index_next(index, statement);
    for (size_t i = 0; i < head->sources.list.count; i++) {
        const struct store_file *source = &head->sources.list.items[i];
        const int64_t link[] = {file->id, source->id, source->level};
        store_index_next(
            index, store_index_query(index, "INSERT OR IGNORE INTO sources VALUES (?1, ?2, ?3)",
                                     link, LENGTH_OF(link)));
    }
    for (size_t i = 0; i < head->totals.count; i++) {
        const struct text *record = &head->totals.items[i];
        struct cursor in = cursor_over(record->bytes, record->length);
        struct bytes labels = cursor_string(&in);
        statement = store_index_query(index, "INSERT INTO totals VALUES (?1, ?2, ?3)", row, 1);
        sqlite3_bind_text(statement, 2, labels.start, (int)labels.length, NULL);
        sqlite3_bind_blob(statement, 3, record->bytes, (int)record->length, NULL);
        store_index_next(index, statement);
    }
    run(index, "RELEASE adding");
}

void store_index_remove(struct store_index *index, int64_t id)
{
    run(index, "SAVEPOINT removing");
    store_index_number(index, "DELETE FROM slices WHERE id = ?1", id);
    store_index_number(index, "DELETE FROM sources WHERE slice = ?1", id);
    store_index_number(index, "DELETE FROM totals WHERE slice = ?1", id);
    run(index, "RELEASE removing");
}

static bool add_unlisted(struct store_index *index, const char *folder,
                         const struct store_file *file, store_reporter *report, struct error *error)
{
    if (store_index_number(index, "SELECT 1 FROM slices WHERE id = ?1", file->id))
        return true;
    struct store_head head;
    enum store_outcome outcome = store_head_read(folder, file, &head, error);
    if (outcome == STORE_READ)
        store_index_add(index, &head);
    if (outcome == STORE_DAMAGED && report)
        report(error);
    store_head_free(&head);
    return outcome != STORE_FAILED;
}

static bool reconcile(struct store_index *index, const char *folder, store_reporter *report,
                      struct error *error)
{
    run(index, "BEGIN");
    if (!store_index_number(index, "PRAGMA user_version", 0))
        run(index, schema);
    struct store_files files = {0};
    store_index_files(
        index, store_index_query(index, "SELECT " STORE_FILE_COLUMNS " FROM slices", NULL, 0),
        &files);
    for (size_t i = 0; i < files.list.count; i++) {
        char *path = store_file_path(folder, &files.list.items[i]);
        if (access(path, F_OK) != 0)
            store_index_remove(index, files.list.items[i].id);
        free(path);
    }
    bool ok = store_folder_list(folder, false, &files, error);
    for (size_t i = 0; ok && !index->failure && i < files.list.count; i++)
        ok = add_unlisted(index, folder, &files.list.items[i], report, error);
    array_free(&files.list);
    if (ok)
        run(index, "COMMIT");
    return ok && store_index_check(index, error);
}

static void open_file(struct store_index *index, const char *folder, int flags)
{
    /* With a slash first, SQLite never takes the path for a URI. */
    char *path = memory_format("%s%s/" INDEX_FILE, folder[0] == '/' ? "" : "./", folder);
    *index = (struct store_index){0};
    note(index, sqlite3_open_v2(path, &index->database, flags | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_timeout(index->database, BUSY_MS);
    free(path);
}

static void open_for_writing(struct store_index *index, const char *folder)
{
    open_file(index, folder, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    run(index, "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
               "PRAGMA wal_autocheckpoint = 64; PRAGMA journal_size_limit = 0;");
}

static bool is_sound(struct store_index *index)
{
    int64_t version = store_index_number(index, "PRAGMA user_version", 0);
    bool has_faults = store_index_number(
        index, "SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'", 0);
    if (version)
        store_index_number(index, "SELECT 1 FROM slices, sources, totals LIMIT 0", 0);
    return !has_faults && version <= INDEX_VERSION && index->failure != SQLITE_CORRUPT &&
           index->failure != SQLITE_NOTADB && index->failure != SQLITE_ERROR;
}

static void remove_files(const char *folder)
{
    static const char *const suffixes[] = {"-wal", "-shm", ""};
    for (size_t i = 0; i < LENGTH_OF(suffixes); i++) {
        char *path = memory_format("%s/" INDEX_FILE "%s", folder, suffixes[i]);
        unlink(path);
        free(path);
    }
}

bool store_index_open(struct store_index *index, const char *folder, store_reporter *report,
                      struct error *error)
{
    open_for_writing(index, folder);
    if (!is_sound(index)) {
        error_set(error, "the index of %s is damaged, or of another version", folder);
        error_advise(error, "It is being rebuilt from the slices, and nothing is lost.");
        report(error);
        store_index_close(index);
        remove_files(folder);
        open_for_writing(index, folder);
    }
    return reconcile(index, folder, report, error);
}

void store_index_open_view(struct store_index *index, const char *folder)
{
    open_file(index, folder, SQLITE_OPEN_READONLY);
    run(index, "BEGIN");
    if (store_index_number(index, "PRAGMA user_version", 0) != INDEX_VERSION)
        note(index, SQLITE_SCHEMA);
}

bool store_index_open_own(struct store_index *index, const char *folder, struct error *error)
{
    *index = (struct store_index){0};
    note(index, sqlite3_open(":memory:", &index->database));
    return reconcile(index, folder, NULL, error);
}

void store_index_close(struct store_index *index)
{
    sqlite3_close(index->database);
    *index = (struct store_index){.failure = SQLITE_MISUSE};
}

bool store_index_check(struct store_index *index, struct error *error)
{
    int has_moved = 0;
    if (!index->failure)
        sqlite3_file_control(index->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (!index->failure && !has_moved)
        return true;
    error_set(error, "cannot use the store's index: %s",
              index->failure ? sqlite3_errstr(index->failure) : "its file was removed");
    return error_advise(error, "It is rebuilt from the slices; check that the disk has room.");
}
