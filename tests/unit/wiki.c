/* MediaWiki's markup, and bzip2's blocks. */
#include "corpus/lead.h"
#include "corpus/wiki/markup.h"
#include "support.h"

#include <bzlib.h>

/* The markup, its prose, and the wiki's language if that is not German. */
static const char *const PROSE[][3] = {
    {"'''Bold''' [[Target|label]]s, [[plain]] [[a|b|c]].", "Bold labels, plain b|c."},
    {"L''''eau''' de l'''Iliade''\n'''R'''adar ''Titanic''s", "L'eau de l'Iliade Radar Titanics",
     "fr"},
    {"''Titanic'''s '''''bow'''''", "Titanic's bow", "en"},
    {"[[Rang:Abhainn]]x", "x", "ga"},
    {"[[Категория:Ріка]]x", "x", "rue"},
    {"a{{outer|{{inner|x}}|[[y]]}}b", "a b"},
    {"a<ref name=\"n\">note {{cite}}</ref>b<ref name=n/>c<br>d", "a b c d"},
    {"a<!-- }} [[hidden]] -->b<!-- never closed", "ab"},
    {"a\n{| class=x\n| cell\n{|\n| inner\n|}\n| more\n|}\nb", "a b"},
    {"[[File:X.jpg|thumb|200px|A [[cat]] sits]]on [[Bild:Y.png|left]]", "A cat sits on"},
    {"[[Datei:X|Turm|hochkant=1.2|x80 px|Seite|alternativtext=Foto|link=http://a.b/c]]", "Seite"},
    {"[[File:X.jpg|1 + 1 = 2|upright 0.8|]] [[File:Y.jpg|thumb|mini]]", "1 + 1 = 2 mini", "en"},
    {"[[Fichier:X.jpg|moulin|vignette|redresse=1.5|gauche]]", "moulin", "fr"},
    {"[[ファイル:X.jpg|風車|サムネイル|200ピクセル]] ＿＿目次＿＿", "風車", "ja"},
    {"[[ملف:X.jpg|طاحونة|تصغير|يسار|200بك]] __لا_فهرس__", "طاحونة", "ar"},
    {"[[Media:X.ogg|left]] [[:Category:C]] [[:File:X.png|top]]", "left Category:C top"},
    {"[[Category:C]][[ kategorie :K|key]][[de:Wort]]x [[К:Реки]]", "x К:Реки"},
    {"[[к:Реки]] __БЕЗ_ОГЛАВЛЕНИЯ__ x", "x", "ru"},
    {"[[分类:河]][[CAT:河]]-{H|zh-cn:甲;zh-tw:乙}-a-{zh-hans:b; zh-hant:c;}- -{d}- -{e=>zh-tw:f}-",
     "ab c d f", "zh-Hans"},
    {"{{t|-{x}-}}[[T|-{sr-ec:б;sr-el:b}-]] -{R|x;y}- 1-{{t}}-2", "б b x;y 1- -2", "sr"},
    {"[https://example.org/page The site] http://example.org/x end", "The site end"},
    {"<nowiki>{{kept}}</nowiki> __NOTOC__ __notoc__ __init__ 1 < 2", "kept init 1 < 2"},
    {"n<m or n>m, a<b and c>d, List<int> x", "n<m or n>m, a<b and c>d, List<int> x"},
    {"<B>R</B>a<span class=x>d</span><nowiki/>ar<li>H<sub>2</sub>O 10<sup>3</sup>",
     "Radar H2O 10 3"},
    {"<tabber>a</tabber><see name=\"b\">c<section end=d />", "a c"},
    {"caf&eacute;&nbsp;&#233;&#x41; &amp; &c &Omega;&omega; &Lstrok;&ccaron;",
     "café éA & &c Ωω Łc\u030c"},
    {"is {{formatnum:7,310|R}} or {{ FORMATNUM: {{x}}12 }}.", "is 7,310 or 12 ."},
    {"a{{convert|731|m|ft|0|abbr=on}}b {{Cvt|lk=in|-3.5|km2|1}}", "a 731 m b -3.5 km2"},
    {"{{convert|5|to|9|km|mi}} {{convert|6|ft|2|in|m}} {{convert|x|y}}", "5 to 9 km 6 ft 2 in"},
    {"a{{Infobox|height={{convert|8|m}}}}{{converts|9|m}}b", "a b"},
    {"{{never closed, <math>x^2</math> [[nor this", "never closed, nor this"},
};

static void squeeze(char *text) {
    char *out = text;
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at > ' ')
            *out++ = *at;
        else if (out > text && out[-1] != ' ')
            *out++ = ' ';
    out[out > text && out[-1] == ' ' ? -1 : 0] = '\0';
}

static void strip(const char *markup, const char *language, be_buffer *prose) {
    be_buffer plain = {0};
    be_wiki_site site = {.category = "kategorie", .file = "datei"};
    be_site_set_language(&site, be_text_of(language ? language : "de"));
    ASSERT_OK(be_markup_uncomment(be_text_of(markup), &plain));
    ASSERT_OK(be_markup_strip((be_text){plain.data, plain.size}, &site, prose));
    be_buffer_free(&plain);
}

START_TEST(markup_is_stripped) {
    be_buffer prose = {0};
    strip(PROSE[_i][0], PROSE[_i][2], &prose);
    squeeze(prose.data);
    ck_assert_str_eq(prose.data, PROSE[_i][1]);
    be_buffer_free(&prose);
}
END_TEST

START_TEST(a_lead_passes_over_notices_captions_and_lists) {
    be_buffer prose = {0}, lead = {0};
    strip(
        ":For the band, see elsewhere.\n[[File:X.jpg|thumb|It flows down a hill.]]\n== Basics ==\n"
        "*An item of a list, in a sentence.\nLava ({{IPA|x}}) is molten rock<ref>r</ref>, such "
        "as:\n"
        "[[File:Y.jpg|More]]Basalt is one.\n#Other\n== Kinds ==\nNot this.",
        NULL, &prose);
    ASSERT_OK(be_make_lead((be_text){prose.data, prose.size}, &lead));
    ck_assert_str_eq(lead.data, "Lava is molten rock, such as: Basalt is one. Other");
    be_buffer_free(&prose);
    be_buffer_free(&lead);
}
END_TEST

START_TEST(links_are_found_wherever_they_stand) {
    be_text rest =
        be_text_of("[[A#x|y]] {{t|[[B]]}} [[File:f.png|[[C]]]] [[no\nlink]] [[[D]]] [[E");
    be_text target;
    static const char *const EXPECTED[] = {"A", "B", "File:f.png", "C", "D"};
    for (size_t i = 0; i < BE_COUNT(EXPECTED); i++)
        ck_assert(be_markup_next_link(&rest, &target) && be_text_equals(target, EXPECTED[i]));
    ck_assert(!be_markup_next_link(&rest, &target));
}
END_TEST

/* A block's header maps which byte values it uses. These spell the mark that starts a block. */
START_TEST(a_block_may_hold_the_mark_of_a_block) {
    static const unsigned MARK[] = {0x3141, 0x5926, 0x5359};
    static char text[250000], packed[250000];
    char letters[48];
    size_t count = 0;
    for (unsigned bit = 0; bit < 48; bit++)
        if (MARK[bit / 16] & 0x8000 >> bit % 16)
            letters[count++] = (char)(0x40 + bit);
    be_random random = be_random_stream(3, 0);
    for (size_t i = 0, last = 0; i < sizeof text; i++) /* A run would add its length as a value. */
        text[i] = letters[last = (last + 1 + be_random_below(&random, count - 1)) % count];
    unsigned size = sizeof packed;
    ck_assert_int_eq(BZ2_bzBuffToBuffCompress(packed, &size, text, sizeof text, 1, 0, 0), BZ_OK);
    write_bytes("packed", packed, size);
    be_stream *stream;
    ASSERT_OK(be_stream_open("packed", &stream));
    size_t done = 0;
    for (be_bytes bytes = {.size = 1}; bytes.size > 0; done += bytes.size) {
        ASSERT_OK(be_stream_peek(stream, 1, &bytes));
        ck_assert(done + bytes.size <= sizeof text);
        ASSERT_SAME_BYTES(text + done, bytes.data, bytes.size);
        be_stream_skip(stream, bytes.size);
    }
    ck_assert_uint_eq(done, sizeof text);
    be_stream_close(stream);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, markup_is_stripped, 0, BE_COUNT(PROSE));
    tcase_add_test(tests, a_lead_passes_over_notices_captions_and_lists);
    tcase_add_test(tests, links_are_found_wherever_they_stand);
    tcase_add_test(tests, a_block_may_hold_the_mark_of_a_block);
}
