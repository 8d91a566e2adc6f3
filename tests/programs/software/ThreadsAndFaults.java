import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Threads, garbage, a child process, and the faults that the JVM catches with SIGSEGV. */
public class ThreadsAndFaults {
    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    static long churn(int seed) {
        List<String> words = new ArrayList<>();
        for (int index = 0; index < 200_000; index++) {
            words.add(index % 50_000 == 49_999 ? null : Integer.toHexString(index * seed));
        }
        long total = 0;
        for (String word : words) {
            try {
                total += word.length();
            } catch (NullPointerException expected) {
                total--;
            }
        }
        return total;
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(IntStream.range(1, 9).parallel().mapToLong(ThreadsAndFaults::churn).sum());
        System.gc();
        try {
            descend(0);
        } catch (StackOverflowError expected) {
            System.out.println("overflowed");
        }
        System.out.println(new ProcessBuilder("sh", "-c", "exit 4").start().waitFor());
    }
}
