/* Reads a list of eye positions. */
#include "base/lexicon.h"
#include "base/number.h"
#include "base/path.h"
#include "eyes/faces.h"
#include "table/sheet.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

enum { FILE_COLUMN, COORDINATES = 4, COLUMNS };
static const char *const COLUMN_NAMES[] = {"file", "left_x", "left_y", "right_x", "right_y"};

typedef struct owned_faces {
    be_faces shown;
    be_buffer faces;
    be_lexicon paths;
    const char **pointers;
} owned_faces;

typedef struct reader {
    const char *folder;
    owned_faces *made;
    be_sheet sheet;
    size_t columns[COLUMNS], width;
} reader;

static size_t count_numbers(const be_text *cells, size_t count, void *user) {
    (void)user;
    size_t numbers = 0;
    double value;
    for (size_t i = 0; i < count; i++)
        numbers += be_parse_real(cells[i].data, cells[i].length, &value);
    return numbers;
}

/* A column is identified by its letters alone, so that left_x, "Left X" and LeftEyeX are one name.
 */
static size_t identify(be_text cell) {
    static const char *const NAMES[COLUMNS][8] = {
        {"file", "filename", "image", "path", "name", "imageid", "imagename", "filepath"},
        {"leftx", "lx", "lefteyex", "xleft", "xl", "lefteyecenterx", "x1", "eye1x"},
        {"lefty", "ly", "lefteyey", "yleft", "yl", "lefteyecentery", "y1", "eye1y"},
        {"rightx", "rx", "righteyex", "xright", "xr", "righteyecenterx", "x2", "eye2x"},
        {"righty", "ry", "righteyey", "yright", "yr", "righteyecentery", "y2", "eye2y"},
    };
    char letters[24];
    be_text name = {letters, 0};
    for (size_t i = 0; i < cell.length && name.length < sizeof letters; i++)
        if (!strchr("_-.# ", cell.data[i]))
            letters[name.length++] = cell.data[i];
    size_t column = 0;
    while (column < COLUMNS && !be_text_is_one_of(name, NAMES[column], BE_COUNT(NAMES[column])))
        column++;
    return column;
}

static bool take_header(reader *self) {
    const be_sheet *sheet = &self->sheet;
    size_t columns[COLUMNS + 1] = {0}, found = 0, first = be_text_equals(sheet->cells[0], "#");
    for (size_t i = sheet->count; i-- > first;) {
        size_t column = identify(sheet->cells[i]);
        columns[column] = i - first;
        found |= (size_t)1 << column;
    }
    size_t needed = (1 << COLUMNS) - 2; /* The files are first unless the header says otherwise. */
    if ((found & needed) != needed)
        return false;
    /* R writes no name above its row names, and CelebA none above its files. */
    bool has_file = found & 1 << FILE_COLUMN;
    size_t shift =
        sheet->count - first + 1 == sheet->usual_count &&
        (has_file ? sheet->lines.line.data[0] == '"' : identify(sheet->cells[first]) != COLUMNS);
    for (size_t i = 0; i < COLUMNS; i++)
        self->columns[i] = i == FILE_COLUMN && !has_file ? 0 : columns[i] + shift;
    if (!has_file && !shift && sheet->count - first > COLUMNS &&
        be_is_row_names_heading(sheet->cells[0]) && identify(sheet->cells[1]) == COLUMNS)
        self->columns[FILE_COLUMN] = 1;
    self->width = sheet->count - first + shift;
    return true;
}

/* Under a header that is not understood, the columns are taken in order, unless it says otherwise.
 */
static be_status skip_title(const be_sheet *sheet) {
    for (size_t i = 1; sheet->count == COLUMNS && i < COLUMNS; i++) {
        be_text name = sheet->cells[i];
        const char *other_axis = i % 2 ? "yY" : "xX";
        if (name.length > 0 &&
            (strchr(other_axis, name.data[0]) || strchr(other_axis, name.data[name.length - 1])) &&
            (sheet->separator != ' ' || name.length <= 3 || memchr(name.data, '_', name.length)))
            return BE_FAIL_AT(&sheet->lines,
                              "'%.*s' stands where %s should; name the columns file, left_x, "
                              "left_y, right_x and right_y",
                              BE_QUOTE(name), COLUMN_NAMES[i]);
    }
    be_note("%s:%zu: skipped as a title or header: '%.*s'", sheet->lines.stream->name,
            sheet->lines.number, BE_QUOTE(sheet->lines.line));
    return BE_OK;
}

static be_status find_image(reader *self, be_text name, uint32_t *image) {
    char own[PATH_MAX], path[PATH_MAX];
    struct stat facts;
    be_format(own, sizeof own, "%.*s", (int)be_min(name.length, PATH_MAX), name.data);
    for (;;) {
        if (own[0] == '/')
            be_format(path, sizeof path, "%s", own);
        else
            BE_TRY(be_path_join(self->folder, own, path));
        if (stat(path, &facts) == 0)
            break;
        if (!strchr(own, '\\'))
            return BE_FAIL_AT(&self->sheet.lines, "%s: %s", path, strerror(errno));
        for (char *slash = own; (slash = strchr(slash, '\\'));) /* From Windows. */
            *slash = '/';
    }
    if (S_ISDIR(facts.st_mode))
        return BE_FAIL_AT(&self->sheet.lines, "%s: is a folder, not an image", path);
    return be_lexicon_intern(&self->made->paths, path, strlen(path), image);
}

static be_status take_row(reader *self) {
    const be_sheet *sheet = &self->sheet;
    /* Where blanks separate the cells, a name with blanks in it makes more of them. */
    size_t extra =
        sheet->separator == ' ' && sheet->count > self->width ? sheet->count - self->width : 0;
    if (sheet->count - extra > self->width || sheet->width < self->width)
        return BE_FAIL_AT(&sheet->lines,
                          "has %zu column%s, not %zu: file left_x left_y right_x right_y",
                          sheet->count, be_plural(sheet->count), self->width);
    be_text cells[COLUMNS];
    double values[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        size_t at = self->columns[i] + (self->columns[i] > self->columns[FILE_COLUMN] ? extra : 0);
        cells[i] = at < sheet->count ? sheet->cells[at] : be_text_of("");
        if (i != FILE_COLUMN && !be_parse_real(cells[i].data, cells[i].length, &values[i]))
            return BE_FAIL_AT(&sheet->lines, "%s is '%.*s', not a number", COLUMN_NAMES[i],
                              BE_QUOTE(cells[i]));
    }
    char name[PATH_MAX];
    size_t length = be_format(name, sizeof name, "%.*s", (int)cells[0].length, cells[0].data);
    for (size_t i = 1; i <= extra && length < sizeof name; i++) {
        be_text word = sheet->cells[self->columns[FILE_COLUMN] + i];
        length +=
            be_format(name + length, sizeof name - length, " %.*s", (int)word.length, word.data);
    }
    uint32_t image;
    BE_TRY(find_image(self, be_text_of(name), &image));
    be_face face = {image, {values[1], values[2]}, {values[3], values[4]}};
    if (be_face_fault(&face))
        return BE_FAIL_AT(&sheet->lines, "%s", be_face_fault(&face));
    return be_buffer_append(&self->made->faces, &face, sizeof face);
}

static be_status read_rows(reader *self, const char *list) {
    be_sheet *sheet = &self->sheet;
    sheet->cells_span_lines = true;
    BE_TRY(be_sheet_open(sheet, list, count_numbers, NULL));
    for (bool has_begun = false;;) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            break;
        size_t numbers = count_numbers(sheet->cells, sheet->count, NULL);
        if (!has_begun && take_header(self)) {
            has_begun = true;
        } else if (sheet->looks_like_comment &&
                   (numbers < COORDINATES || sheet->cells[0].length == 1)) {
            continue;
        } else if (!has_begun && numbers < COORDINATES - 1) {
            BE_TRY(skip_title(sheet));
        } else {
            has_begun = true;
            BE_TRY(take_row(self));
        }
    }
    return self->made->faces.size > 0 ? BE_OK : BE_FAIL(BE_ERROR_INPUT, "%s: lists no faces", list);
}

static int compare_faces(const void *left, const void *right) {
    const be_face *a = left, *b = right;
    if (a->image != b->image)
        return a->image < b->image ? -1 : 1;
    return memcmp(a, b, sizeof *a);
}

static be_status seal(owned_faces *self) {
    const be_strings *paths = &self->paths.strings;
    size_t count = self->faces.size / sizeof(be_face);
    BE_TRY(BE_NEW(self->pointers, paths->count));
    for (size_t i = 0; i < paths->count; i++)
        self->pointers[i] = be_strings_get(paths, i);
    qsort(self->faces.data, count, sizeof(be_face), compare_faces);
    self->shown =
        (be_faces){sizeof(be_faces), count, paths->count, self->faces.data, NULL, self->pointers};
    return BE_OK;
}

be_status be_faces_read(const char *folder, const char *list, be_faces **faces) {
    reader self = {.folder = folder, .columns = {0, 1, 2, 3, 4}, .width = COLUMNS};
    BE_REQUIRE(faces);
    *faces = NULL;
    BE_REQUIRE(folder, list);
    BE_TRY(BE_NEW(self.made, 1));
    be_status status = read_rows(&self, list);
    be_sheet_close(&self.sheet);
    if (status == BE_OK)
        status = seal(self.made);
    if (status == BE_OK)
        *faces = &self.made->shown;
    else
        be_faces_destroy(&self.made->shown);
    return status;
}

void be_faces_destroy(be_faces *faces) {
    owned_faces *self = (owned_faces *)faces;
    if (!self)
        return;
    be_buffer_free(&self->faces);
    be_lexicon_free(&self->paths);
    free(self->pointers);
    free(self);
}
