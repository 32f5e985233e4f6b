/* The first picture of a GIF, on its canvas. */
#include "image/image.h"

#include <gif_lib.h>
#include <string.h>

enum { COLOURS = 256 };

typedef struct decoder {
    GifFileType *gif;
    int transparent;
    unsigned char palette[COLOURS][4]; /* In the image's channels. */
    unsigned char line[UINT16_MAX];
} decoder;

static int read_bytes(GifFileType *gif, GifByteType *bytes, int wanted) {
    be_bytes *rest = gif->UserData;
    size_t size = be_min((size_t)wanted, rest->size);
    memcpy(bytes, rest->data, size);
    *rest = (be_bytes){rest->data + size, rest->size - size};
    return (int)size;
}

static be_status fail_with(int code) {
    const char *cause = code == D_GIF_ERR_READ_FAILED ? "it is truncated" : GifErrorString(code);
    return BE_FAIL(BE_ERROR_INPUT, "is a damaged GIF: %s", cause ? cause : "it has no picture");
}

static bool read_extension(decoder *self) {
    int code;
    GifByteType *block;
    if (DGifGetExtension(self->gif, &code, &block) != GIF_OK)
        return false;
    GraphicsControlBlock control;
    if (code == GRAPHICS_EXT_FUNC_CODE && block &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK)
        self->transparent = control.TransparentColor;
    while (block)
        if (DGifGetExtensionNext(self->gif, &block) != GIF_OK)
            return false;
    return true;
}

static bool find_picture(decoder *self) {
    GifRecordType record;
    while (DGifGetRecordType(self->gif, &record) == GIF_OK) {
        if (record == IMAGE_DESC_RECORD_TYPE)
            return DGifGetImageDesc(self->gif) == GIF_OK;
        if (record != EXTENSION_RECORD_TYPE || !read_extension(self))
            break;
    }
    return false;
}

/* Returns the channels that the picture needs. */
static size_t make_palette(decoder *self, const ColorMapObject *map, bool has_alpha) {
    bool is_grey = true;
    for (int i = 0; i < map->ColorCount; i++)
        is_grey &=
            map->Colors[i].Red == map->Colors[i].Green && map->Colors[i].Red == map->Colors[i].Blue;
    for (int i = 0; i < COLOURS; i++) {
        GifColorType colour = i < map->ColorCount ? map->Colors[i] : (GifColorType){0};
        memcpy(self->palette[i], &colour, 3);
        self->palette[i][is_grey ? 1 : 3] = i == self->transparent ? 0 : 255;
    }
    return (is_grey ? 1U : 3U) + has_alpha;
}

static be_status read_rows(decoder *self, be_image *image) {
    static const size_t PASSES[][2] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifImageDesc *frame = &self->gif->Image;
    size_t channels = image->channels;
    for (size_t pass = frame->Interlace; pass < (frame->Interlace ? BE_COUNT(PASSES) : 1); pass++) {
        for (size_t y = PASSES[pass][0]; y < (size_t)frame->Height; y += PASSES[pass][1]) {
            if (DGifGetLine(self->gif, self->line, frame->Width) != GIF_OK)
                return fail_with(self->gif->Error);
            unsigned char *row =
                be_image_row(image, y + (size_t)frame->Top) + (size_t)frame->Left * channels;
            for (size_t x = 0; x < (size_t)frame->Width; x++)
                for (size_t c = 0; c < channels; c++)
                    row[x * channels + c] = self->palette[self->line[x]][c];
        }
    }
    return BE_OK;
}

static be_status read_picture(decoder *self, be_image *image) {
    const GifFileType *gif = self->gif;
    if (!find_picture(self))
        return fail_with(gif->Error);
    const GifImageDesc *frame = &gif->Image;
    const ColorMapObject *map = frame->ColorMap ? frame->ColorMap : gif->SColorMap;
    if (!map || frame->Width == 0 || frame->Height == 0)
        return fail_with(map ? D_GIF_ERR_NO_IMAG_DSCR : D_GIF_ERR_NO_COLOR_MAP);
    size_t width = be_max((size_t)gif->SWidth, (size_t)frame->Left + (size_t)frame->Width);
    size_t height = be_max((size_t)gif->SHeight, (size_t)frame->Top + (size_t)frame->Height);
    bool has_gaps = width > (size_t)frame->Width || height > (size_t)frame->Height;
    BE_TRY(be_image_allocate(image, width, height,
                             make_palette(self, map, has_gaps || self->transparent >= 0),
                             BE_DEPTH_8));
    if (has_gaps)
        memset(image->pixels, 0, width * height * image->channels);
    return read_rows(self, image);
}

be_status be_decode_gif(be_bytes file, be_image *image) {
    decoder *self;
    BE_TRY(BE_NEW(self, 1));
    int error = 0;
    self->transparent = NO_TRANSPARENT_COLOR;
    self->gif = DGifOpen(&file, read_bytes, &error);
    be_status status = self->gif ? read_picture(self, image) : fail_with(error);
    if (self->gif)
        DGifCloseFile(self->gif, &error);
    free(self);
    return status;
}
