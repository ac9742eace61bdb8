# Reads `pdftotext -bbox` and prints each word that overlaps another or leaves the margins, and
# each page with next to nothing on it.
BEGIN { FS = "\""; margin = 41; fewest_words = 25 }

/<page / {
    page++
    width = $2; height = $4; count = body_words = 0
    split("", bands)
}

/<word / {
    # A word's box includes the room for accents and descenders, which lines may share.
    inset = ($8 - $4) / 5
    left[++count] = $2 + 0.3; right[count] = $6 - 0.3
    top[count] = $4 + inset; bottom[count] = $8 - inset
    word[count] = $9
    gsub(/^>|<\/word>$/, "", word[count])
    body_words += $4 > 50 && $8 < height - 50
    if (left[count] < margin || right[count] > width - margin || $4 < 20 || $8 > height - 20)
        fault("outside the margins: " word[count])
    for (band = int(top[count] / 8); band <= bottom[count] / 8; band++) {
        for (i = split(bands[band], near, " "); i > 0; i--)
            if (overlap(count, near[i]))
                fault("overlap: " word[near[i]] " and " word[count])
        bands[band] = bands[band] " " count
    }
}

/<\/page>/ && body_words < fewest_words { fault("nearly empty") }

END { exit faults > 0 || page == 0 }

function overlap(a, b) {
    return left[a] < right[b] && left[b] < right[a] && top[a] < bottom[b] && top[b] < bottom[a]
}

function fault(text) {
    print "page " page ": " text
    faults++
}
