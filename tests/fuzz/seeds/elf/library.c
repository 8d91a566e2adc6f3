/* A function, a variable, and a call through the linkage table. */
int imported(int value);
int exported(int value);
int counter;

int exported(int value)
{
    return imported(value) + counter;
}
