#include "table/foreign.h"

#include <string.h>

const char *be_foreign_format(be_bytes head) {
    static const char *const STARTS[][2] = {
        {"PK\3\4", "a zip file, as .xlsx, .docx and .npz are"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook (.xls) or another Office file"},
        {"PAR1\x15", "a Parquet file"},
        {"ARROW1", "an Arrow (Feather) file"},
        {"\xff\xff\xff\xff", "an Arrow stream"},
        {"MATLAB 5.0 MAT-file", "a MATLAB .mat file"},
        {"MATLAB 7.3 MAT-file", "a MATLAB .mat file"},
        {"\x89HDF", "an HDF5 file"},
        {"\x93NUMPY", "a NumPy array"},
        {"RDX2\n", "an R workspace (.RData)"},
        {"RDX3\n", "an R workspace (.RData)"},
        {"SQLite format 3", "an SQLite database"},
        {"-- MySQL dump", "an SQL dump"},
        {"-- MariaDB dump", "an SQL dump"},
        {"$FL2@(#)", "an SPSS file"},
        {"<stata_dta>", "a Stata file"},
        {"\x80\2", "a Python pickle"},
        {"\x80\3", "a Python pickle"},
        {"\x80\4", "a Python pickle"},
        {"\x80\5", "a Python pickle"},
        {"%PDF-", "a PDF"},
        {"{\\rtf", "an RTF document"},
        {"Rar!\x1a", "a RAR archive"},
        {"ZIM\x04", "a ZIM file"},
        {"WARC/1.", "a WARC file"},
        {"<DOC>", "TREC's SGML"},
    };
    for (size_t i = 0; i < BE_COUNT(STARTS); i++)
        if (be_bytes_start_with(head, STARTS[i][0], strlen(STARTS[i][0])))
            return STARTS[i][1];
    return be_bytes_start_with(head, "X\n\0\0\0", 5) ? "an R object (.rds)" : NULL;
}

be_status be_refuse_foreign_list(be_stream *stream) {
    enum { LONGEST_START = 20 };
    be_bytes head;
    BE_TRY(be_stream_peek(stream, LONGEST_START, &head));
    const char *format = be_foreign_format(head);
    return format
               ? BE_FAIL(BE_ERROR_INPUT, "%s: is %s; save it as CSV or text", stream->name, format)
               : BE_OK;
}

static const char *name_format(be_bytes head) {
    static const char *const STARTS[][2] = {
        {"%%MatrixMarket", "a Matrix Market file"},
        {"<?xml", "XML"},
        {"<!DOCTYPE", "HTML"},
        {"<html", "HTML"},
        {"<table", "HTML"},
    };
    if (be_foreign_format(head))
        return be_foreign_format(head);
    for (size_t i = 0; i < BE_COUNT(STARTS); i++)
        if (be_bytes_start_with(head, STARTS[i][0], strlen(STARTS[i][0])))
            return STARTS[i][1];
    /* JSON opens with a bracket, and then another or a key. */
    size_t second = 1;
    while (second < head.size && head.data[second] <= ' ')
        second++;
    bool is_json = second < head.size && head.data[0] && strchr("[{", head.data[0]) &&
                   strchr("[{\"", head.data[second]);
    return is_json ? "JSON" : NULL;
}

be_status be_refuse_foreign_table(const char *name, be_bytes head) {
    const char *format = name_format(head);
    return format
               ? BE_FAIL(BE_ERROR_INPUT, "%s: is %s; save the table as CSV or .npy", name, format)
               : BE_OK;
}
