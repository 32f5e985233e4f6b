#include "table/foreign.h"

#include <string.h>

static const char *name_format(be_bytes head) {
    static const char *const STARTS[][2] = {
        {"PK\3\4", "a zip file, as .xlsx and .npz are"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook (.xls) or another Office file"},
        {"PAR1\x15", "a Parquet file"},
        {"ARROW1", "an Arrow (Feather) file"},
        {"MATLAB 5.0 MAT-file", "a MATLAB .mat file"},
        {"MATLAB 7.3 MAT-file", "a MATLAB .mat file"},
        {"\x89HDF", "an HDF5 file"},
        {"RDX2\n", "an R workspace (.RData)"},
        {"RDX3\n", "an R workspace (.RData)"},
        {"SQLite format 3", "an SQLite database"},
        {"$FL2@(#)", "an SPSS file"},
        {"<stata_dta>", "a Stata file"},
        {"\x80\2", "a Python pickle"},
        {"\x80\3", "a Python pickle"},
        {"\x80\4", "a Python pickle"},
        {"\x80\5", "a Python pickle"},
        {"%PDF-", "a PDF"},
        {"%%MatrixMarket", "a Matrix Market file"},
        {"<?xml", "XML"},
        {"<!DOCTYPE", "HTML"},
        {"<html", "HTML"},
        {"<table", "HTML"},
    };
    for (size_t i = 0; i < BE_COUNT(STARTS); i++)
        if (be_bytes_start_with(head, STARTS[i][0], strlen(STARTS[i][0])))
            return STARTS[i][1];
    if (be_bytes_start_with(head, "X\n\0\0\0", 5))
        return "an R object (.rds)";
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
