#include "report/plot.h"

#include "base/number.h"
#include "base/path.h"
#include "report/html.h"
#include "stream/encoding.h"
#include "stream/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* This is Okabe and Ito's palette, which most colour-blind readers can tell apart. */
static const char *const COLOURS[] = {"#000000", "#0072b2", "#d55e00", "#009e73",
                                      "#cc79a7", "#e69f00", "#56b4e9", "#999999"};

static bool run_gnuplot(const char *folder, const char *command, const char *script) {
    const char *arguments[] = {"gnuplot", "-d", "-e", command, script, NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    pid_t child;
    int failed = posix_spawn_file_actions_addchdir_np(&actions, folder), outcome = 0;
    for (int descriptor = 0; descriptor < 3; descriptor++)
        failed |= posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    failed = failed ||
             posix_spawnp(&child, "gnuplot", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!failed && waitpid(child, &outcome, 0) < 0 && errno == EINTR)
        continue;
    return !failed && outcome == 0;
}

be_status be_plotter_open(be_plotter *plotter, be_output *page, const char *folder,
                          bool wants_pdf) {
    *plotter = (be_plotter){.page = page, .wants_pdf = wants_pdf};
    BE_TRY(be_path_join(folder, "plots", plotter->folder));
    BE_TRY(be_path_make_folder(plotter->folder));
    plotter->lacks_gnuplot = !run_gnuplot(plotter->folder, "set terminal svg", NULL);
    if (plotter->lacks_gnuplot)
        be_note("without gnuplot the report has tables but no plots (apt-get install gnuplot-nox)");
    return BE_OK;
}

static void append(be_plotter *plotter, be_buffer *buffer, const char *text) {
    if (plotter->status == BE_OK)
        plotter->status = be_buffer_append(buffer, text, strlen(text));
}

/* Between single quotes gnuplot substitutes nothing, and only a quote or a new line could end them.
 */
static const char *quote(be_plotter *plotter, const char *text, char quoted[512]) {
    be_buffer clean = {0};
    size_t length = 0;
    if (plotter->status == BE_OK)
        plotter->status = be_append_printable(&clean, text, be_min(strlen(text), 160));
    quoted[length++] = '\'';
    for (const char *c = clean.data; c && c < be_buffer_end(&clean); c++)
        quoted[length++] = (char)(*c == '\'' || *c == '`' || *c == '\\' ? ' ' : *c);
    memcpy(quoted + length, "'", 2);
    be_buffer_free(&clean);
    return quoted;
}

void be_plot_set(be_plotter *plotter, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    append(plotter, &plotter->script, line);
    append(plotter, &plotter->script, "\n");
}

void be_plot_set_text(be_plotter *plotter, const char *before, const char *text, const char *format,
                      ...) {
    char quoted[512], after[512];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(after, sizeof after, format, arguments);
    va_end(arguments);
    be_plot_set(plotter, "%s %s %s", before, quote(plotter, text, quoted), after);
}

void be_plot_begin(be_plotter *plotter, const char *name, const char *x_label,
                   const char *y_label) {
    be_plot_begin_tall(plotter, name, x_label, y_label, BE_PLOT_HEIGHT);
}

/* The PDF has the SVG's proportions, so that labels which are apart in one are apart in both. */
void be_plot_begin_tall(be_plotter *plotter, const char *name, const char *x_label,
                        const char *y_label, size_t height) {
    char quoted[512];
    plotter->name = name;
    plotter->series_count = 0;
    be_plot_set(
        plotter,
        "# gnuplot %s.gp draws the SVG, and gnuplot -e 'pdf=1' %s.gp the PDF.\n"
        "set encoding utf8\n"
        "if (exists('pdf')) {\n"
        "    set terminal pdfcairo noenhanced size 7.5in,%.2fin font 'sans,13' fontscale 0.46; set "
        "output "
        "'%s.pdf'\n"
        "} else {\n"
        "    set terminal svg noenhanced size %d,%zu font 'sans-serif,%d' background 'white'\n"
        "    set output '%s.svg'\n"
        "}\n"
        "set border 3; set tics nomirror; set grid linecolor '#c8cdd4'\n"
        "set key outside right top Left reverse samplen 2\n"
        "set offsets graph 0.04, graph 0.04, graph 0.06, graph 0.06",
        name, name, 7.5 * (double)height / BE_PLOT_WIDTH, name, BE_PLOT_WIDTH, height,
        BE_PLOT_FONT_SIZE, name);
    be_plot_set(plotter, "set xlabel %s", quote(plotter, x_label, quoted));
    be_plot_set(plotter, "set ylabel %s", quote(plotter, y_label, quoted));
}

void be_plot_series(be_plotter *plotter, const char *label, const char *style, size_t colour) {
    char quoted[512], shade[64] = "";
    if (!strstr(style, "with labels"))
        be_format(shade, sizeof shade, " linecolor '%s'", COLOURS[colour % BE_COUNT(COLOURS)]);
    be_format(plotter->pending, sizeof plotter->pending, "%s'%s.dat' index %zu %s%s %s%s",
              plotter->series_count > 0 ? ", \\\n     " : "plot ", plotter->name,
              plotter->series_count, style, shade, label ? "title " : "notitle",
              label ? quote(plotter, label, quoted) : "");
    plotter->series_points = 0;
}

void be_plot_point(be_plotter *plotter, const double *values, size_t count) {
    if (!isfinite(values[0]) || !isfinite(values[1]))
        return;
    if (plotter->series_points++ == 0) {
        append(plotter, &plotter->series, plotter->pending);
        append(plotter, &plotter->data, plotter->series_count++ > 0 ? "\n\n" : "");
    }
    for (size_t i = 0; i < count; i++) {
        char number[40];
        be_format(number, sizeof number, "%.9g%s", values[i], i + 1 < count ? " " : "\n");
        append(plotter, &plotter->data, number);
    }
}

static be_status path_of(const be_plotter *plotter, const char *extension, char *path) {
    char name[64];
    be_format(name, sizeof name, "%s.%s", plotter->name, extension);
    return be_path_join(plotter->folder, name, path);
}

static be_status save(const be_plotter *plotter, const char *extension, const be_buffer *text) {
    char path[PATH_MAX];
    be_output *output;
    BE_TRY(path_of(plotter, extension, path));
    BE_TRY(be_output_open(path, &output));
    be_output_write(output, text->data, text->size);
    return be_output_finish(output, BE_OK);
}

static be_status embed(const be_plotter *plotter) {
    char path[PATH_MAX];
    be_stream *stream = NULL;
    be_buffer svg = {0};
    BE_TRY(path_of(plotter, "svg", path));
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_stream_read_all(stream, 64 << 20, &svg);
    const char *start = svg.size > 0 ? memmem(svg.data, svg.size, "<svg", 4) : NULL;
    if (status == BE_OK && start) {
        be_output_print(plotter->page, "<figure id=\"%s\">", plotter->name);
        be_output_write(plotter->page, start, (size_t)(be_buffer_end(&svg) - start));
        be_output_print(plotter->page, "</figure>\n");
    }
    be_stream_close(stream);
    be_buffer_free(&svg);
    return status;
}

static be_status draw(be_plotter *plotter) {
    char script[64];
    BE_TRY(be_buffer_append(&plotter->script, plotter->series.data, plotter->series.size));
    BE_TRY(be_buffer_append(&plotter->script, "\n", 1));
    BE_TRY(save(plotter, "dat", &plotter->data));
    BE_TRY(save(plotter, "gp", &plotter->script));
    if (plotter->lacks_gnuplot)
        return BE_OK;
    be_format(script, sizeof script, "%s.gp", plotter->name);
    if (plotter->wants_pdf && !run_gnuplot(plotter->folder, "pdf=1", script))
        be_note("%s/%s: gnuplot could not draw it as PDF", plotter->folder, script);
    if (run_gnuplot(plotter->folder, "svg=1", script))
        return embed(plotter);
    be_note("%s/%s: gnuplot could not draw it", plotter->folder, script);
    be_html_element(plotter->page, "p class=\"warning\"", "gnuplot could not draw plots/%s.",
                    script);
    return BE_OK;
}

void be_plot_end(be_plotter *plotter) {
    if (plotter->status == BE_OK && plotter->series_count > 0)
        plotter->status = draw(plotter);
    be_buffer_free(&plotter->script);
    be_buffer_free(&plotter->series);
    be_buffer_free(&plotter->data);
}
