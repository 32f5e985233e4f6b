#include "corpus/languages.h"

#include "base/memory.h"
#include "base/number.h"
#include "stream/lines.h"

#include <string.h>

/* A stop list holds only words of grammar: articles, pronouns, prepositions, conjunctions,
 * auxiliary verbs and question words. A corpus stores its own copy, so a list can be changed
 * freely. */
static const be_language LANGUAGES[] = {
    {"none", "", false, false, ""},
    {"arabic", "ar ary arz", true, false,
     "في من إلى الى على عن مع أن ان إن أو او ثم بل لكن لا ما لم لن قد لقد هل هو هي هم هن هما "
     "أنا انا نحن أنت هذا هذه ذلك تلك هؤلاء الذي التي الذين كان كانت كانوا يكون تكون ليس كل "
     "بعض أي اي غير بين عند حتى منذ إذا اذا كما حيث كيف متى أين اين لماذا ماذا هنا هناك له لها "
     "لهم به بها فيه فيها منه منها عليه عليها أنه أنها أيضا و وهو وهي وفي ومن وقد"},
    {"armenian", "hy", true, false,
     "և ու կամ բայց որ թե եթե է են եմ ես ենք էր էին չի այս այդ այն նա նրանք մենք դուք իր նրա "
     "մեջ վրա հետ համար մասին ինչ ով որը նաև էլ"},
    {"azerbaijani", "az", false, true, ""},
    {"basque", "eu", true, false,
     "eta edo baina ez bai da dira zen ziren du dute zuen zuten bat hau hori hura hauek horiek "
     "ni zu gu bere ere zer nor non noiz nola zein"},
    {"catalan", "ca", true, false,
     "el la els les l un una uns unes de d del dels a al als en amb per pel pels sense sobre "
     "entre i o ni però que què qui quin quina com quan on si no es s se hi ho li em et ens jo "
     "tu ell ella ells elles seu seva seus seves aquest aquesta aquests aquestes això és són "
     "era eren ser ha han va van més molt també"},
    {"chinese", "zh yue wuu gan lzh", false, false, ""},
    {"danish", "da", true, false,
     "en et den det de denne dette disse og eller men at som der hvis når da så end i på til "
     "af for fra med om ved over under efter mod er var være været blev bliver har havde have "
     "kan kunne skal skulle vil ville jeg du han hun vi mig dig ham hende os dem sig sin sit "
     "sine hans hendes deres ikke også kun meget hvad hvem hvor hvorfor hvordan hvornår "
     "hvilken"},
    {"dutch", "nl", true, false,
     "de het een deze dit die dat en of maar want omdat als dan toen dus in op aan van voor "
     "naar met bij uit om over onder door tot tegen te is zijn ben bent was waren geweest "
     "wordt worden werd werden heeft hebben heb had hadden kan kunnen zal zullen zou moet ik "
     "je jij u hij zij ze we wij me mij hem haar hen hun ons zich mijn niet geen ook nog al "
     "wel zo er hier daar wat wie waar waarom hoe wanneer welke"},
    {"english", "en simple", true, false,
     "a an the this that these those each every either neither some any all both few more most "
     "much many other another such same own no i me my myself we our ours ourselves you your "
     "yours yourself yourselves he him his himself she her hers herself it its itself they "
     "them their theirs themselves what which who whom whose when where why how whether am is "
     "are was were be been being have has had having do does did doing done can cannot could "
     "may might must shall should will would about above across after against along among "
     "around at before behind below between beyond by down during for from in into of off on "
     "onto out over per since through throughout to toward towards under until up upon via "
     "with within without and or nor but if because as so than though although unless while "
     "whereas however therefore thus hence yet not also only just very too again already even "
     "ever here there then now once quite rather s ll ve isn aren wasn weren doesn didn hasn "
     "hadn couldn shouldn wouldn"},
    {"finnish", "fi", true, false,
     "ja tai vai mutta sekä että jos kun koska kuin vaikka eli on ovat oli olivat olla ollut "
     "olen olet ei en et eivät minä sinä hän me te he se ne sen sitä siinä siitä niiden tämä "
     "tämän tätä nämä tuo hänen heidän joka jotka jonka jossa joita mikä mitä kuka missä miksi "
     "miten milloin myös vain niin jo vielä kanssa mukaan"},
    {"french", "fr", true, false,
     "le la les l un une des du de d au aux ce cet cette ces c mon ma mes ton ta tes son sa "
     "ses notre nos votre vos leur leurs je j tu il elle on nous vous ils elles me m te t se s "
     "lui eux y en qui que qu quoi dont où quel quelle quels quelles quand comment pourquoi et "
     "ou mais donc ni car si comme à dans par pour sur sous avec sans chez entre vers depuis "
     "est sont suis es sommes êtes était étaient fut sera être a ai as avons avez ont avait "
     "avaient avoir ne n pas plus très aussi tout tous toute toutes même"},
    {"german", "de gsw", true, false,
     "der die das des dem den ein eine einer eines einem einen kein keine dieser diese dieses "
     "diesem diesen ich du er sie es wir ihr mich mir dich dir ihn ihm ihnen uns euch sich man "
     "mein meine sein seine seiner seinen seinem ihre ihrer ihren ihrem und oder aber sondern "
     "denn dass weil wenn ob als wie doch in im ins an am auf aus bei beim mit nach von vom zu "
     "zum zur für durch gegen ohne um über unter vor zwischen bis seit ist sind bin bist war "
     "waren gewesen wird werden wurde wurden worden hat haben habe hatte hatten kann können "
     "muss soll nicht auch nur noch schon sehr so da dann hier dort was wer wen wem wo wann "
     "warum welche welcher welches"},
    {"greek", "el", true, false,
     "ο η το οι τα του της των τον την τη τους τις ένας μία μια ένα ενός μιας και κι ή αλλά "
     "όμως αν ότι πως που όταν ενώ γιατί να θα δεν δε μη μην σε στο στη στην στον στα στις "
     "στους στου στης από με για προς κατά μετά χωρίς ως είναι ήταν έχει έχουν είχε εγώ εσύ "
     "αυτός αυτή αυτό αυτοί αυτά αυτές μου σου μας σας οποίος οποία οποίο τι ποιος ποια ποιο "
     "πού πώς πότε πιο πολύ επίσης"},
    {"hebrew", "he", false, false,
     "של את על עם אל מן כי אם או גם לא אין יש הוא היא הם הן אני אתה אנחנו זה זו זאת אלה היה "
     "הייתה היו כל אשר אבל אך בין עד כמו מה מי איך למה מתי איפה"},
    {"hindi", "hi", true, false,
     "का की के को में से पर ने तक और या लेकिन कि यदि तो भी ही नहीं है हैं था थी थे हो होता "
     "होती होते एक यह वह ये वे इस उस इन उन मैं हम आप जो लिए क्या कौन कहाँ कब क्यों कैसे"},
    {"hungarian", "hu", true, false,
     "a az egy és vagy de hogy ha mert mint is sem nem van vannak volt voltak lesz lett én te "
     "ő mi ti ők ez ezt azt ezek azok aki ami amely amelyek ki mit hol mikor miért hogyan "
     "melyik meg el fel be csak már még nagyon között után előtt alatt által szerint pedig"},
    {"indonesian", "id", true, false,
     "yang dan atau tetapi karena jika bahwa di ke dari pada untuk dengan oleh dalam tentang "
     "sebagai adalah ialah ini itu tersebut sebuah para saya aku kamu anda ia dia kami kita "
     "mereka tidak bukan akan telah sudah sedang juga hanya sangat ada apa siapa mana kapan "
     "mengapa bagaimana"},
    {"irish", "ga", true, false,
     "an na agus nó ach má mar a ag ar as chun de do faoi go i in le ó roimh sa san thar is ba "
     "tá bhí ní níl mé tú sé sí muid sibh siad é í iad mo seo sin cad cé conas"},
    {"italian", "it", true, false,
     "il lo la i gli le l un uno una di d a da in con su per tra fra del dello della dei degli "
     "delle dell al allo alla ai agli alle all dal dalla dai dall nel nello nella nei negli "
     "nelle nell sul sulla sui sull e ed o ma se perché che come quando dove chi cui quale "
     "quali io tu lui lei noi voi loro mi ti si ci vi ne suo sua suoi sue questo questa questi "
     "queste quello quella è sono era erano fu essere ha hanno ho aveva avere non più anche "
     "molto"},
    {"japanese", "ja", false, false, ""},
    {"korean", "ko", false, false, ""},
    {"lithuanian", "lt", true, false,
     "ir ar arba bet o kad jei nes kaip kai į iš su be nuo iki per prie apie po ant už dėl yra "
     "buvo bus būti ne aš tu jis ji mes jūs jie jos jo jų savo tai tas ta šis ši kuris kuri "
     "kas kur kada kodėl taip tik dar"},
    {"nepali", "ne", true, false,
     "र वा तर कि पनि नै को का की मा ले लाई बाट छ छन् हो हुन् थियो यो त्यो यी ती म हामी उनी एक "
     "लागि के कहाँ किन कसरी"},
    {"norwegian", "no nb nn", true, false,
     "en ei et ein eit den det de dei denne dette disse og eller men at som hvis når da så enn "
     "å i på til av for fra frå med om ved over under etter mot er var være vært ble blir har "
     "hadde ha kan kunne skal skulle vil ville jeg eg du han hun ho vi meg deg ham henne oss "
     "dem seg sin sitt sine hans hennes deres ikke ikkje også bare hva hvem hvor hvorfor "
     "hvordan hvilken"},
    {"portuguese", "pt", true, false,
     "o a os as um uma uns umas de do da dos das em no na nos nas num numa ao aos à às por "
     "pelo pela pelos pelas para com sem sobre entre até desde e ou mas nem se que porque como "
     "quando onde quem qual quais eu tu ele ela nós eles elas você me te lhe meu minha seu sua "
     "seus suas este esta estes estas esse essa isto isso aquele aquela é são era eram foi "
     "foram ser está estão tem têm tinha ter há não mais muito também já"},
    {"romanian", "ro", true, false,
     "un o unei unui niște al a ai ale cel cea cei cele și şi sau dar iar că să dacă ca de la "
     "în din pe cu pentru prin spre despre fără între după până este e sunt era erau fost fi "
     "are au am eu tu el ea noi voi ei ele se își lui lor său sa acest această acesta aceasta "
     "care ce cine unde când cum nu mai foarte"},
    {"russian", "ru", true, false,
     "и а но или да если чтобы что как когда потому хотя в во на с со к ко у о об от до из за "
     "по под над при про для без через между перед после я ты он она оно мы вы они меня мне "
     "тебя тебе его ему её ее ей их им нас нам вас вам него неё нее них нём нем себя свой "
     "своей своих мой наш ваш этот эта это эти этого этой этом этих тот та то те того том "
     "который которая которое которые которых кто где куда почему зачем какой какая какие был "
     "была было были быть будет есть не ни же ли бы уже ещё еще только также тоже так очень "
     "там здесь все всё весь"},
    {"serbian", "sr hr bs sh", true, false,
     "i a ali ili da ako jer kao u na o od do iz za po sa s k pri je su sam si smo bio bila "
     "bilo bili biti će ne ja ti on ona ono mi vi oni se taj ta to ovaj ova ovo koji koja koje "
     "što šta ko tko gde gdje kada kako zašto и а али или да ако јер као у на о од до из за по "
     "са с при је су сам био била било били бити ће не ја ти он она оно ми ви они се тај та то "
     "овај ова ово који која које што шта ко где када како зашто"},
    {"spanish", "es", true, false,
     "el la los las lo un una unos unas de del a al en con sin por para sobre entre hasta "
     "desde hacia y e o u ni pero sino si que porque como cuando donde quien cual qué quién "
     "cuál cuáles cómo cuándo dónde yo tú él ella nosotros ellos ellas usted me te se nos le "
     "les mi mis tu tus su sus este esta estos estas esto ese esa esos esas eso aquel es son "
     "era eran fue fueron ser sido está están estaba ha han he había hay haber no más muy "
     "también ya"},
    {"swedish", "sv", true, false,
     "en ett den det de denna detta dessa och eller men att som om när då så än i på till av "
     "för från med vid över under efter mot mellan är var vara varit blev blir har hade ha kan "
     "kunde ska skulle vill jag du han hon vi ni mig dig honom henne oss dem sig sin sitt sina "
     "hans hennes deras inte också även bara mycket vad vem varför hur vilken vilket vilka"},
    {"tamil", "ta", true, false,
     "ஒரு மற்றும் அல்லது ஆனால் இந்த அந்த இது அது இவை அவை நான் நாம் அவர் அவர்கள் என்று என என்ற "
     "என்பது ஆகும் உள்ள இல்லை என்ன யார் எங்கே ஏன் எப்படி"},
    {"thai", "th", false, false, ""},
    {"turkish", "tr", true, true,
     "bir ve veya ya ile ama fakat ancak çünkü eğer ki de da mi mı mu mü bu şu o bunlar onlar "
     "bunu onu bunun onun ben sen biz siz için gibi kadar göre sonra önce olan olarak değil "
     "daha en çok her hem ise ne kim nerede neden nasıl hangi nedir nın nin nun nün ın in un "
     "ün"},
    {"yiddish", "yi", true, false,
     "דער די דאס דעם א אן און אדער אבער אז אין אויף פון צו מיט פאר איז זענען זיינען געווען האט "
     "האבן איך דו ער זי עס מיר איר זיי זיך ניט נישט וואס ווער"},
};

static bool has_code(const be_language *language, be_text code) {
    for (const char *at = language->codes; *at != '\0'; at += strspn(at, " ")) {
        char one[16];
        at += be_format(one, sizeof one, "%.*s", (int)strcspn(at, " "), at);
        if (be_text_is(code, one))
            return true;
    }
    return false;
}

const be_language *be_language_find(const char *name) {
    be_text code = {name, strcspn(name, "-_")};
    for (size_t i = 0; i < BE_COUNT(LANGUAGES); i++)
        if (be_text_is(be_text_of(name), LANGUAGES[i].name) || has_code(&LANGUAGES[i], code))
            return &LANGUAGES[i];
    return NULL;
}

be_status be_language_need(const char *name, const be_language **language) {
    if ((*language = be_language_find(name)))
        return BE_OK;
    char known[512];
    size_t length = 0;
    for (size_t i = 0; i < BE_COUNT(LANGUAGES); i++)
        length += be_format(known + length, sizeof known - length, "%s%s", i > 0 ? ", " : "",
                            LANGUAGES[i].name);
    return BE_FAIL(BE_ERROR_ARGUMENT, "--language '%.32s' is not one of: %s", name, known);
}
