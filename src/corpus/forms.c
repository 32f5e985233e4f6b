#include "corpus/forms.h"

#include "base/path.h"

const char *be_foreign_archive(const char *member) {
    static const char *const FORMATS[][2] = {
        {"xl/workbook.xml", "an Excel workbook (xlsx)"},
        {"xl/workbook.bin", "an Excel workbook (xlsb)"},
        {"word/document.xml", "a Word document (docx)"},
        {"ppt/presentation.xml", "a PowerPoint file (pptx)"},
        {"META-INF/manifest.xml", "an OpenDocument file (ods or odt)"},
        {"META-INF/container.xml", "an EPUB book"},
        {"indptr.npy", "a SciPy matrix (npz)"}};
    for (size_t i = 0; i < BE_COUNT(FORMATS); i++)
        if (strcmp(member, FORMATS[i][0]) == 0)
            return FORMATS[i][1];
    return NULL;
}

static be_text skip_space(be_text text) {
    while (text.length > 0 && text.data[0] != '\0' && strchr(" \t\r\n", text.data[0]))
        text = (be_text){text.data + 1, text.length - 1};
    return text;
}

/* Whether the text starts with these two characters, with any space around them. */
static bool opens_with(be_text text, char first, char second) {
    text = skip_space(text);
    if (text.length == 0 || text.data[0] != first)
        return false;
    text = skip_space((be_text){text.data + 1, text.length - 1});
    return text.length > 0 && text.data[0] == second;
}

bool be_is_json_lines(be_text head, bool is_an_input) {
    be_text rest = skip_space(head), line;
    do
        line = be_text_trim(be_text_take_line(&rest));
    while (is_an_input && rest.length > 0 && (line.length == 0 || strchr("#/", line.data[0])));
    /* Among a folder's files, one that merely starts with a brace is text. */
    return opens_with(line, '{', '"') &&
           (is_an_input || line.data[line.length - 1] == '}' || line.length > BE_SNIFFED_BYTES / 2);
}

bool be_is_json(be_text head) {
    return opens_with(head, '[', '{') || opens_with(head, '{', '"');
}

static bool starts_with(be_text text, const char *lower_case) {
    return text.length >= strlen(lower_case) &&
           be_text_is((be_text){text.data, strlen(lower_case)}, lower_case);
}

bool be_has_extension(const char *path, const char *lower_case) {
    static const char *const PACKED[] = {"", ".gz", ".bz2", ".xz", ".zst"};
    for (const char *dot = be_path_base(path); (dot = strchr(dot, '.'));)
        if (starts_with(be_text_of(++dot), lower_case) &&
            be_text_is_one_of(be_text_of(dot + strlen(lower_case)), PACKED, BE_COUNT(PACKED)))
            return true;
    return false;
}

bool be_is_html(const char *path, be_text head) {
    static const char *const OPENINGS[] = {"<!doctype html", "<html", "<head>", "<body"};
    /* A fragment shows in nothing but its name. */
    if (be_has_extension(path, "html") || be_has_extension(path, "htm") ||
        be_has_extension(path, "xhtml"))
        return true;
    while (head = skip_space(head), starts_with(head, "<?") || starts_with(head, "<!--")) {
        const char *closer = head.data[1] == '?' ? ">" : "-->";
        const char *end = memmem(head.data, head.length, closer, strlen(closer));
        if (!end)
            return false;
        end += strlen(closer);
        head = (be_text){end, head.length - (size_t)(end - head.data)};
    }
    for (size_t i = 0; i < BE_COUNT(OPENINGS); i++)
        if (starts_with(head, OPENINGS[i]))
            return true;
    return false;
}

/* As md5sum, sha1sum and the like write a line. */
static bool is_checksum(be_text line) {
    size_t digits = 0;
    while (digits < line.length && line.data[digits] &&
           strchr("0123456789abcdef", line.data[digits]))
        digits++;
    be_text rest = {line.data + digits, line.length - digits};
    return (digits == 32 || digits == 40 || digits == 64 || digits == 128) &&
           (starts_with(rest, "  ") || starts_with(rest, " *"));
}

bool be_is_bookkeeping(const char *path, be_text head) {
    static const char *const NAMES[] = {"_success",        "sha256sums",      "sha1sums",
                                        "md5sums",         "dumpstatus.json", "dumpruninfo.txt",
                                        "dumpruninfo.json"};
    static const char *const PARTS[] = {"-multistream-index", "-rss.xml", "-md5sums.",
                                        "-sha1sums."};
    static const char LISTING[] = "<title>Index of /";
    const char *name = be_path_base(path);
    for (size_t i = 0; i < BE_COUNT(PARTS); i++)
        if (strstr(name, PARTS[i]))
            return true;
    return be_text_is_one_of(be_text_of(name), NAMES, BE_COUNT(NAMES)) ||
           (starts_with(be_text_of(name), "index.html") &&
            memmem(head.data, head.length, LISTING, strlen(LISTING))) ||
           is_checksum(be_text_take_line(&head));
}
