/** Garbage ROUNDS: two threads keep a table alive and make garbage, so that the collector and the
 *  compiler have work too. */
public class Garbage {
    static void churn(long rounds) {
        var table = new java.util.HashMap<Long, String>();
        for (long i = 0; i < rounds; i++)
            table.put(i * 7919 % 200_000, Long.toString(i));
    }

    public static void main(String[] arguments) throws InterruptedException {
        long rounds = Long.parseLong(arguments[0]);
        var other = new Thread(() -> churn(rounds));
        other.start();
        churn(rounds);
        other.join();
    }
}
