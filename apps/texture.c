#include "print.h"
#include "texture_options.h"

static const option_spec OPTIONS[] = {
    {"window", "W", "The window's side, up to 256 (default: 7)", SETTING},
    {"edges", "crop|nan", "Where a window passes the image's edge (default: crop)", SETTING},
    {"preview", "FILE.png", "Also write a small picture of the maps, side by side", OUTPUT_FILE},
    {0},
};

static be_status run(invocation *call) {
    static const char *const EDGES[] = {"crop", "nan"};
    be_texture_options options;
    be_offset offsets[BE_MAX_OFFSETS];
    size_t edges = 0;
    double start = seconds_now();
    BE_TRY(get_texture_options(call, &options, offsets));
    BE_TRY(get_count(call, "window", 2, BE_MAX_WINDOW, &options.window));
    BE_TRY(get_choice(call, "edges", EDGES, LENGTH(EDGES), &edges));
    BE_TRY(need_team(call));
    options.nan_at_edges = edges;
    options.on_progress = call->quiet ? NULL : show_share;
    options.progress_user = &start;
    be_texture_source source = {sizeof source, .path = call->operands[0],
                                .mask_path = get_text(call, "mask")};
    be_texture_result *result;
    BE_TRY(be_texture_maps(&source, &options, call->team, call->output, get_text(call, "preview"),
                           &result));
    print_status("");
    json_t *facts = json_loads(result->description, 0, NULL);
    json_object_update_new(
        facts, json_pack("{sIsIsIsosfsfsf}", "width", (json_int_t)result->width, "height",
                         (json_int_t)result->height, "clipped", (json_int_t)result->clipped,
                         "device", json_text(be_device_name(call->device)), "compute_seconds",
                         result->compute_seconds, "transfer_seconds", result->transfer_seconds,
                         "startup_seconds", result->startup_seconds));
    be_texture_result_destroy(result);
    return print_facts(call, add_device_costs(call, facts));
}

const command texture_command = {
    .name = "texture",
    .operands = "IMAGE",
    .summary = "Map co-occurrence features around every pixel",
    .details = "IMAGE may be a .npy matrix too. " TEXTURE_FEATURES,
    .example = "besteffort texture scene.tif --window 15 --levels 32 --offset 1,0 --features "
               "contrast,entropy -o maps.tif",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The maps to write: .tif, or .npy shaped (feature, y, x)",
    .options = {OPTIONS, TEXTURE_OPTIONS},
    .run = run,
};
