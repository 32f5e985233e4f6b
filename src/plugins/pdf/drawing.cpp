// The images and paths of a PDF, as poppler's interpreter hands them to an output device. Its GLib
// interface has no paths, loses a stencil's colour, and interprets a page again for each image.
extern "C" {
#include "plugins/pdf/drawing.h"
}

#include <GfxState.h>
#include <OutputDev.h>
#include <PDFDoc.h>
#include <Stream.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

// The limits are those of any other image.
constexpr size_t LONGEST_SIDE = size_t{1} << 20, MOST_PIXELS = size_t{1} << 29;
constexpr size_t STRIP_PIXELS = size_t{1} << 22;

bool fits(int width, int height) {
    return width > 0 && height > 0 && size_t(std::max(width, height)) <= LONGEST_SIDE &&
           size_t(width) * size_t(height) <= MOST_PIXELS;
}

// The rows of an image or a mask, with a byte for each component.
class Rows {
public:
    Rows(Stream *stream, int across, int down, int components, int bits)
        : width(size_t(across)), height(size_t(down)), rows(stream, across, components, bits) {
        static_cast<void>(rows.reset());
    }
    Rows(Stream *stream, int across, int down, const GfxImageColorMap *colors)
        : Rows(stream, across, down, colors->getNumPixelComps(), colors->getBits()) {
    }
    ~Rows() {
        rows.close();
    }
    Rows(const Rows &) = delete;
    Rows &operator=(const Rows &) = delete;

    unsigned char *next() {
        unsigned char *row = rows.getLine();
        if (!row)
            throw std::bad_alloc();
        return row;
    }

    const size_t width, height;

private:
    ImageStream rows;
};

// Which pixel of a mask lies under the centre of an image's.
size_t under(size_t pixel, size_t image_side, size_t mask_side) {
    return (2 * pixel + 1) * mask_side / (2 * image_side);
}

// Gives the alpha of each of an image's pixels, from a mask of any size.
template <typename Alpha>
std::vector<uint8_t> read_mask(Rows &&mask, int image_width, int image_height, Alpha alpha_of) {
    auto width = size_t(image_width), height = size_t(image_height);
    std::vector<uint8_t> alpha(width * height);
    unsigned char *row = mask.next();
    for (size_t y = 0, at = 0; y < height; y++) {
        for (; at < under(y, height, mask.height); at++)
            row = mask.next();
        for (size_t x = 0; x < width; x++)
            alpha[y * width + x] =
                alpha_of(row[width == mask.width ? x : under(x, width, mask.width)]);
    }
    return alpha;
}

unsigned pack(const GfxRGB &rgb) {
    return unsigned(colToByte(rgb.r)) << 16 | unsigned(colToByte(rgb.g)) << 8 | colToByte(rgb.b);
}

void unpack(unsigned color, uint8_t *rgb) {
    rgb[0] = uint8_t(color >> 16);
    rgb[1] = uint8_t(color >> 8);
    rgb[2] = uint8_t(color);
}

// The colour of each sample, for an image of one component.
std::vector<unsigned> make_palette(GfxImageColorMap *colors) {
    std::vector<unsigned> palette(256);
    for (unsigned i = 0; i < 1U << std::min(colors->getBits(), 8); i++) {
        auto sample = static_cast<unsigned char>(i);
        GfxRGB rgb;
        colors->getRGB(&sample, &rgb);
        palette[i] = pack(rgb);
    }
    return palette;
}

// `key` has the least and the greatest transparent sample of each component.
bool is_keyed_out(const unsigned char *pixel, size_t components, const int *key) {
    for (size_t c = 0; c < components; c++)
        if (pixel[c] < key[2 * c] || pixel[c] > key[2 * c + 1])
            return false;
    return true;
}

be_document_path describe(const GfxSubpath &points, be_paint paint) {
    be_document_path path{};
    int last = points.getNumPoints() - 1;
    bool is_upright = true;
    for (int i = 1; i <= last; i++) {
        path.is_curved |= points.getCurve(i);
        path.segments += !points.getCurve(i);
        is_upright &= points.getX(i) == points.getX(i - 1) || points.getY(i) == points.getY(i - 1);
    }
    bool returns = points.getX(last) == points.getX(0) && points.getY(last) == points.getY(0);
    path.paint = paint;
    path.is_closed = paint == BE_PAINT_FILL || (returns && (path.is_curved || path.segments > 2));
    path.is_rectangle =
        path.is_closed && is_upright && !path.is_curved && path.segments + !returns == 4;
    return path;
}

// Many programs begin a page or a plot by filling it with white, which draws nothing.
bool is_background(GfxState *state, const GfxSubpath &points, const be_document_path &path) {
    if (path.paint != BE_PAINT_FILL || !path.is_rectangle ||
        std::min({path.color[0], path.color[1], path.color[2]}) < UINT8_MAX)
        return false;
    double across, down;
    state->transformDelta(points.getX(2) - points.getX(0), points.getY(2) - points.getY(0), &across,
                          &down);
    return 2 * std::fabs(across * down) > state->getPageWidth() * state->getPageHeight();
}

class Collector : public OutputDev {
public:
    explicit Collector(be_document_sink *receiver) : sink(receiver) {
    }

    be_status status = BE_OK;

    bool upsideDown() override {
        return true;
    }
    bool useDrawChar() override {
        return false;
    }
    bool interpretType3Chars() override {
        return false;
    }

    void stroke(GfxState *state) override {
        double start;
        pass_path(state, state->getLineDash(&start).empty() ? BE_PAINT_STROKE : BE_PAINT_DASHES);
    }
    void fill(GfxState *state) override {
        pass_path(state, BE_PAINT_FILL);
    }
    void eoFill(GfxState *state) override {
        pass_path(state, BE_PAINT_FILL);
    }

    // poppler would otherwise break each of these into thousands of small paths.
    bool useTilingPatternFill() override {
        return true;
    }
    bool useShadedFills(int) override {
        return true;
    }
    bool tilingPatternFill(GfxState *, Gfx *, Catalog *, GfxTilingPattern *, const double *, int,
                           int, int, int, double, double) override {
        return pass_pattern();
    }
    bool functionShadedFill(GfxState *, GfxFunctionShading *) override {
        return pass_pattern();
    }
    bool axialShadedFill(GfxState *, GfxAxialShading *, double, double) override {
        return pass_pattern();
    }
    bool radialShadedFill(GfxState *, GfxRadialShading *, double, double) override {
        return pass_pattern();
    }
    bool gouraudTriangleShadedFill(GfxState *, GfxGouraudTriangleShading *) override {
        return pass_pattern();
    }
    bool patchMeshShadedFill(GfxState *, GfxPatchMeshShading *) override {
        return pass_pattern();
    }

    // The paths of a soft mask shape other paint, and are not seen themselves.
    void beginTransparencyGroup(GfxState *, const double *, GfxColorSpace *, bool, bool,
                                bool is_soft_mask) override {
        depth_in_mask += is_soft_mask || depth_in_mask > 0;
    }
    void endTransparencyGroup(GfxState *) override {
        depth_in_mask -= depth_in_mask > 0;
    }

    // A stencil paints the fill colour through its holes.
    void drawImageMask(GfxState *state, Object *, Stream *stream, int width, int height,
                       bool is_inverted, bool, bool) override {
        if (!accepts(fits(width, height)))
            return;
        GfxRGB rgb;
        state->getFillRGB(&rgb);
        Rows rows(stream, width, height, 1, 1);
        pass_image(rows, [&](size_t, const unsigned char *samples, uint8_t *rgba) {
            for (size_t x = 0; x < rows.width; x++) {
                unpack(pack(rgb), rgba + 4 * x);
                rgba[4 * x + 3] = (samples[x] != 0) == is_inverted ? UINT8_MAX : 0;
            }
        });
    }

    void drawImage(GfxState *, Object *, Stream *stream, int width, int height,
                   GfxImageColorMap *colors, bool, const int *key, bool) override {
        if (accepts(fits(width, height)))
            pass_colors(Rows(stream, width, height, colors), colors, key, {});
    }

    void drawMaskedImage(GfxState *, Object *, Stream *stream, int width, int height,
                         GfxImageColorMap *colors, bool, Stream *mask, int mask_width,
                         int mask_height, bool is_inverted, bool) override {
        if (!accepts(fits(width, height) && fits(mask_width, mask_height)))
            return;
        auto alpha = read_mask(Rows(mask, mask_width, mask_height, 1, 1), width, height,
                               [&](unsigned char sample) -> uint8_t {
                                   return (sample != 0) == is_inverted ? UINT8_MAX : 0;
                               });
        pass_colors(Rows(stream, width, height, colors), colors, nullptr, alpha);
    }

    void drawSoftMaskedImage(GfxState *, Object *, Stream *stream, int width, int height,
                             GfxImageColorMap *colors, bool, Stream *mask, int mask_width,
                             int mask_height, GfxImageColorMap *greys, bool) override {
        if (!accepts(fits(width, height) && fits(mask_width, mask_height)))
            return;
        std::vector<uint8_t> alpha;
        if (greys->getNumPixelComps() == 1) {
            auto palette = make_palette(greys);
            alpha = read_mask(Rows(mask, mask_width, mask_height, greys), width, height,
                              [&](unsigned char sample) { return uint8_t(palette[sample]); });
        }
        pass_colors(Rows(stream, width, height, colors), colors, nullptr, alpha);
    }

private:
    be_document_sink *sink;
    unsigned depth_in_mask = 0;

    bool accepts(bool is_within_limits) {
        (is_within_limits ? sink->images : sink->images_left_out)++;
        return is_within_limits && status == BE_OK;
    }

    template <typename Convert> void pass_image(Rows &rows, Convert convert) {
        size_t strip_rows = std::min(rows.height, STRIP_PIXELS / rows.width);
        std::vector<uint8_t> rgba(4 * rows.width * strip_rows);
        for (size_t top = 0; status == BE_OK && top < rows.height; top += strip_rows) {
            size_t count = std::min(strip_rows, rows.height - top);
            for (size_t y = 0; y < count; y++)
                convert(top + y, rows.next(), &rgba[4 * rows.width * y]);
            be_image strip{sizeof strip, rows.width, count, 4, BE_DEPTH_8, rgba.data()};
            status = sink->pixels(&strip, sink->user);
        }
    }

    void pass_colors(Rows &&rows, GfxImageColorMap *colors, const int *key,
                     const std::vector<uint8_t> &alpha) {
        size_t width = rows.width, components = size_t(colors->getNumPixelComps());
        auto palette = components == 1 ? make_palette(colors) : std::vector<unsigned>();
        std::vector<unsigned> line(width);
        pass_image(rows, [&](size_t y, unsigned char *samples, uint8_t *rgba) {
            // This comes first because getRGBLine overwrites the samples.
            for (size_t x = 0; x < width; x++)
                rgba[4 * x + 3] = !alpha.empty() ? alpha[y * width + x]
                                  : key && is_keyed_out(samples + x * components, components, key)
                                      ? 0
                                      : UINT8_MAX;
            if (components > 1)
                colors->getRGBLine(samples, line.data(), int(width));
            for (size_t x = 0; x < width; x++)
                unpack(components > 1 ? line[x] : palette[samples[x]], rgba + 4 * x);
        });
    }

    void pass_path(GfxState *state, be_paint paint) {
        bool is_filled = paint == BE_PAINT_FILL;
        if (depth_in_mask > 0 ||
            (is_filled ? state->getFillOpacity() : state->getStrokeOpacity()) <= 0)
            return;
        GfxRGB rgb;
        is_filled ? state->getFillRGB(&rgb) : state->getStrokeRGB(&rgb);
        const GfxPath *whole = state->getPath();
        for (int i = 0; status == BE_OK && i < whole->getNumSubpaths(); i++) {
            const GfxSubpath &points = *whole->getSubpath(i);
            be_document_path path = describe(points, paint);
            unpack(pack(rgb), path.color);
            path.width = is_filled ? 0 : state->getTransformedLineWidth();
            bool is_empty = path.segments == 0 || (is_filled && points.getNumPoints() < 3);
            if (!is_empty && !is_background(state, points, path))
                status = sink->path(&path, sink->user);
        }
    }

    bool pass_pattern() {
        be_document_path path{};
        path.paint = BE_PAINT_PATTERN;
        if (status == BE_OK && depth_in_mask == 0)
            status = sink->path(&path, sink->user);
        return true;
    }
};

} // namespace

be_status be_pdf_read_drawing(const void *bytes, size_t size, be_document_sink *sink) try {
    Object no_dictionary;
    no_dictionary.setToNull();
    PDFDoc document(new MemStream(static_cast<const char *>(bytes), 0, Goffset(size),
                                  std::move(no_dictionary)));
    Collector collector(sink);
    auto skip_annotations = [](Annot *, void *) { return false; };
    int pages = document.isOk() ? document.getNumPages() : 0;
    for (int page = 1; collector.status == BE_OK && page <= pages; page++)
        document.displayPage(&collector, page, 72, 72, 0, false, true, false, nullptr, nullptr,
                             skip_annotations, nullptr);
    return collector.status;
} catch (const std::bad_alloc &) {
    std::snprintf(sink->failure, sizeof sink->failure, "cannot be read: out of memory");
    return BE_ERROR_MEMORY;
}
