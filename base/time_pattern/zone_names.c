/* The names of the zones in wide use. ICU has the long name of every zone, but few abbreviations.
 */
#include <strings.h>

#include "base/time_pattern/internal.h"

/* Where zones share an abbreviation, a text is taken to mean the first. */
static const struct {
    const char *names[2]; /* By NameStyle. */
    const char *region;
} zones[] = {
    {{"UTC", "Coordinated Universal Time"}, "Etc/UTC"},
    {{"GMT", "Greenwich Mean Time"}, "Etc/GMT"},
    {{"PST", "Pacific Standard Time"}, "America/Los_Angeles"},
    {{"PDT", "Pacific Daylight Time"}, "America/Los_Angeles"},
    {{"MST", "Mountain Standard Time"}, "America/Denver"},
    {{"MDT", "Mountain Daylight Time"}, "America/Denver"},
    {{"CST", "Central Standard Time"}, "America/Chicago"},
    {{"CDT", "Central Daylight Time"}, "America/Chicago"},
    {{"EST", "Eastern Standard Time"}, "America/New_York"},
    {{"EDT", "Eastern Daylight Time"}, "America/New_York"},
    {{"AST", "Atlantic Standard Time"}, "America/Halifax"},
    {{"ADT", "Atlantic Daylight Time"}, "America/Halifax"},
    {{"NST", "Newfoundland Standard Time"}, "America/St_Johns"},
    {{"NDT", "Newfoundland Daylight Time"}, "America/St_Johns"},
    {{"AKST", "Alaska Standard Time"}, "America/Anchorage"},
    {{"AKDT", "Alaska Daylight Time"}, "America/Anchorage"},
    {{"HST", "Hawaii-Aleutian Standard Time"}, "Pacific/Honolulu"},
    {{"HADT", "Hawaii-Aleutian Daylight Time"}, "America/Adak"},
    {{"BST", "British Summer Time"}, "Europe/London"},
    {{"WET", "Western European Standard Time"}, "Europe/Lisbon"},
    {{"WEST", "Western European Summer Time"}, "Europe/Lisbon"},
    {{"CET", "Central European Standard Time"}, "Europe/Paris"},
    {{"CEST", "Central European Summer Time"}, "Europe/Paris"},
    {{"EET", "Eastern European Standard Time"}, "Europe/Bucharest"},
    {{"EEST", "Eastern European Summer Time"}, "Europe/Bucharest"},
    {{"MSK", "Moscow Standard Time"}, "Europe/Moscow"},
    {{"IST", "India Standard Time"}, "Asia/Kolkata"},
    {{"IST", "Irish Standard Time"}, "Europe/Dublin"},
    {{"IST", "Israel Standard Time"}, "Asia/Jerusalem"},
    {{"IDT", "Israel Daylight Time"}, "Asia/Jerusalem"},
    {{"CST", "China Standard Time"}, "Asia/Shanghai"},
    {{"CST", "Taipei Standard Time"}, "Asia/Taipei"},
    {{"JST", "Japan Standard Time"}, "Asia/Tokyo"},
    {{"KST", "Korean Standard Time"}, "Asia/Seoul"},
    {{"HKT", "Hong Kong Standard Time"}, "Asia/Hong_Kong"},
    {{"SGT", "Singapore Standard Time"}, "Asia/Singapore"},
    {{"MYT", "Malaysia Time"}, "Asia/Kuala_Lumpur"},
    {{"PST", "Philippine Standard Time"}, "Asia/Manila"},
    {{"WIB", "Western Indonesia Time"}, "Asia/Jakarta"},
    {{"WITA", "Central Indonesia Time"}, "Asia/Makassar"},
    {{"WIT", "Eastern Indonesia Time"}, "Asia/Jayapura"},
    {{"ICT", "Indochina Time"}, "Asia/Bangkok"},
    {{"MMT", "Myanmar Time"}, "Asia/Yangon"},
    {{"BDT", "Bangladesh Standard Time"}, "Asia/Dhaka"},
    {{"NPT", "Nepal Time"}, "Asia/Kathmandu"},
    {{"PKT", "Pakistan Standard Time"}, "Asia/Karachi"},
    {{"AFT", "Afghanistan Time"}, "Asia/Kabul"},
    {{"UZT", "Uzbekistan Standard Time"}, "Asia/Tashkent"},
    {{"IRST", "Iran Standard Time"}, "Asia/Tehran"},
    {{"IRDT", "Iran Daylight Time"}, "Asia/Tehran"},
    {{"GST", "Gulf Standard Time"}, "Asia/Dubai"},
    {{"AST", "Arabian Standard Time"}, "Asia/Riyadh"},
    {{"AEDT", "Australian Eastern Daylight Time"}, "Australia/Sydney"},
    {{"AEST", "Australian Eastern Standard Time"}, "Australia/Sydney"},
    {{"ACDT", "Australian Central Daylight Time"}, "Australia/Adelaide"},
    {{"ACST", "Australian Central Standard Time"}, "Australia/Adelaide"},
    {{"AWST", "Australian Western Standard Time"}, "Australia/Perth"},
    {{"NZDT", "New Zealand Daylight Time"}, "Pacific/Auckland"},
    {{"NZST", "New Zealand Standard Time"}, "Pacific/Auckland"},
    {{"ChST", "Chamorro Standard Time"}, "Pacific/Guam"},
    {{"FJT", "Fiji Standard Time"}, "Pacific/Fiji"},
    {{"SST", "Samoa Standard Time"}, "Pacific/Pago_Pago"},
    {{"SAST", "South Africa Standard Time"}, "Africa/Johannesburg"},
    {{"EAT", "East Africa Time"}, "Africa/Nairobi"},
    {{"CAT", "Central Africa Time"}, "Africa/Maputo"},
    {{"WAT", "West Africa Standard Time"}, "Africa/Lagos"},
    {{"BRST", "Brasilia Summer Time"}, "America/Sao_Paulo"},
    {{"BRT", "Brasilia Standard Time"}, "America/Sao_Paulo"},
    {{"AMT", "Amazon Standard Time"}, "America/Manaus"},
    {{"ART", "Argentina Standard Time"}, "America/Argentina/Buenos_Aires"},
    {{"CLST", "Chile Summer Time"}, "America/Santiago"},
    {{"CLT", "Chile Standard Time"}, "America/Santiago"},
    {{"COT", "Colombia Standard Time"}, "America/Bogota"},
    {{"PET", "Peru Standard Time"}, "America/Lima"},
    {{"VET", "Venezuela Time"}, "America/Caracas"},
    {{"ECT", "Ecuador Time"}, "America/Guayaquil"},
    {{"BOT", "Bolivia Time"}, "America/La_Paz"},
    {{"PYST", "Paraguay Summer Time"}, "America/Asuncion"},
    {{"PYT", "Paraguay Standard Time"}, "America/Asuncion"},
    {{"UYT", "Uruguay Standard Time"}, "America/Montevideo"},
    {{"CST", "Cuba Standard Time"}, "America/Havana"},
    {{"CDT", "Cuba Daylight Time"}, "America/Havana"},
};

const char *time_zone_abbreviation(const char *long_name)
{
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (strcmp(zones[i].names[NAME_FULL], long_name) == 0)
            return zones[i].names[NAME_SHORT];
    }
    return NULL;
}

size_t time_zone_match_name(Bytes text, NameStyle style, TimeZone *zone)
{
    size_t longest = 0;
    const char *region = NULL;
    for (size_t i = 0; i < COUNT_OF(zones) && text.length > 0; i++) {
        const char *name = zones[i].names[style];
        if ((name[0] | ' ') != (text.data[0] | ' '))
            continue;
        size_t length = strlen(name);
        if (length > longest && length <= text.length &&
            strncasecmp(name, text.data, length) == 0) {
            longest = length;
            region = zones[i].region;
        }
    }
    return region != NULL && time_zone_match(bytes_of(region), zone) > 0 ? longest : 0;
}
